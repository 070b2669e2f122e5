#include "lib/diff/values.h"

#include "lib/diff/match.h"
#include "lib/support/diagnostic.h"

namespace hlo {

ValueDiff DiffValues(const Module& before, const Module& after, const ValueDiffOptions& options) {
  Verdict verdict = CompareModules(before, after, options.validation);
  Output out;
  if (verdict.fault) {
    out << RenderMessage(before.source(), verdict.fault->location, "error",
                         "the new module " + verdict.fault->deed)
        << '\n';
    for (const std::string& detail : verdict.fault->details) out << "note: " << detail << '\n';
    return {ValueDiff::Answer::kDifferent, out.Take()};
  }
  if (!options.ignore_elided && !ElidedShapesOf({&before, &after}).empty()) {
    verdict.not_checked.emplace_back("constants written as {...}, which --ignore-elided accepts");
  }
  const bool is_complete = verdict.not_checked.empty();
  out << (is_complete
              ? "The modules compute the same, up to rounding, on the inputs that were tried.\n"
              : "No difference was found, but not everything could be checked.\n");
  for (const std::string& phrase : verdict.checked) out << "checked: " << phrase << '\n';
  for (const std::string& phrase : verdict.not_checked) out << "not checked: " << phrase << '\n';
  return {is_complete ? ValueDiff::Answer::kSame : ValueDiff::Answer::kUnknown, out.Take()};
}

}  // namespace hlo
