// The faults that one run of the verifier has found.

#pragma once

#include <array>
#include <cstddef>
#include <string_view>
#include <vector>

#include "lib/infer/message.h"
#include "lib/support/diagnostic.h"

namespace hlo {

class Faults {
 public:
  explicit Faults(int limit) : limit_(limit < 1 ? 1 : limit) {}

  bool empty() const { return found_.empty(); }
  size_t size() const { return found_.size(); }
  // There are more than will be shown, so checks may stop.
  bool overflowed() const { return found_.size() > limit_; }

  void Add(Diagnostic fault);
  // A sentence whose subject is `subject`. See Describe for the format.
  template <typename... Arguments>
  void Add(const Instruction& subject, std::string_view format, const Arguments&... arguments) {
    AddAbout(subject, format, std::array<MessageArgument, sizeof...(Arguments)>{arguments...});
  }
  // A whole sentence.
  template <typename... Arguments>
  void AddAt(Location location, std::string_view format, const Arguments&... arguments) {
    AddSentence(location, format, std::array<MessageArgument, sizeof...(Arguments)>{arguments...});
  }

  // All of them as one error, in the order of the input.
  absl::Status Finish(const Source* source);

 private:
  using ArgumentSpan = absl::Span<const MessageArgument>;

  void AddAbout(const Instruction& subject, std::string_view format, ArgumentSpan arguments);
  void AddSentence(Location location, std::string_view format, ArgumentSpan arguments);

  size_t limit_;
  std::vector<Diagnostic> found_;
};

}  // namespace hlo
