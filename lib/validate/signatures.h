// Hashes of what instructions do, by which stand-ins and side effects are told apart.

#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/instruction.h"

namespace hlo::validate {

// A signature is the same in every process. It ignores callees, and what passes may change: names,
// layouts and the numbers of channels. That of a collective is the same in its synchronous,
// asynchronous and combined forms. Elided constants are told apart by their place in the source.
//
// The instructions must outlive this, which remembers them.
class Signatures {
 public:
  uint64_t Of(const Instruction& instruction);

 private:
  uint64_t OfConfig(std::string_view config);

  absl::flat_hash_map<const Instruction*, uint64_t> instructions_;
  // By address: a config may be long, and shared by many copies of an instruction.
  absl::flat_hash_map<std::pair<const void*, size_t>, uint64_t> configs_;
};

}  // namespace hlo::validate
