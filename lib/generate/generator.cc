#include "lib/generate/generator.h"

#include "lib/generate/draft.h"

namespace hlo {

std::string GenerateModule(uint64_t seed) {
  generate::Draft draft(seed);
  draft.Open(generate::Scope::Kind::kEntry);
  generate::Forms forms;
  generate::Names results;
  for (int64_t count = 2 + draft.Below(4); count > 0; --count) {
    const bool is_token = draft.may_have_effects() && draft.OneIn(3);
    const generate::Form form = is_token ? generate::kToken : draft.AnyForm();
    const generate::Name value = draft.Make(form);
    if (is_token || (!forms.empty() && draft.OneIn(5))) continue;
    forms.push_back(form);
    results.push_back(value);
  }
  draft.Close(draft.Emit(TupleOf(forms), "tuple", results));
  return draft.TakeText();
}

}  // namespace hlo
