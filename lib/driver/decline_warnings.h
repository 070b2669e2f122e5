// Tells the user what the passes had to leave as it is.

#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "lib/ir/module.h"

namespace hlo {

// For PassContext::on_declined. It warns once for each opcode and reason, at the first instruction.
class DeclineWarnings {
 public:
  explicit DeclineWarnings(Output& log) : log_(log) {}

  void operator()(const Instruction& instruction, std::string_view reason);

 private:
  Output& log_;
  std::set<std::pair<Opcode, std::string>> told_;
};

}  // namespace hlo
