// Collects and orders the verifier's findings.

#include "lib/verify/faults.h"

#include <algorithm>
#include <utility>

namespace hlo {

void Faults::Add(Diagnostic fault) {
  if (overflowed()) return;
  std::erase_if(fault.notes,
                [&](const Diagnostic::Note& note) { return note.location == fault.location; });
  found_.push_back(std::move(fault));
}

void Faults::AddAbout(const Instruction& subject, std::string_view format, ArgumentSpan arguments) {
  if (!overflowed()) Add(About(subject, Describe(format, arguments)));
}

void Faults::AddSentence(Location location, std::string_view format, ArgumentSpan arguments) {
  if (overflowed()) return;
  Diagnostic fault = Describe(format, arguments);
  fault.location = location;
  Add(std::move(fault));
}

absl::Status Faults::Finish(const Source* source) {
  std::stable_sort(found_.begin(), found_.end(), [](const Diagnostic& a, const Diagnostic& b) {
    return a.location < b.location;
  });
  if (overflowed()) {
    found_.pop_back();
    found_.back().notes.push_back(
        {Location(), StrCat("stopped after ", Counted(std::ssize(found_), "error"))});
  }
  return ToStatus(source, found_);
}

}  // namespace hlo
