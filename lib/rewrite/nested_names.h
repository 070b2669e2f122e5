// The op_names that inlining gives, as numbers: a name is joined to that of a call only once.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/module.h"
#include "lib/support/text_hash.h"

namespace hlo {

// XLA stops prefixing an op_name here. Origins stop too, or deep nesting would make them quadratic.
inline constexpr size_t kMaxNestedNameBytes = 1024;

// The empty name is 0. Another may have several numbers.
class NestedNames {
 public:
  explicit NestedNames(Module& module) : module_(module) {}

  // `text` lives as long as the module.
  int32_t NumberOf(std::string_view text);
  std::string_view text(int32_t name) const { return names_[name].text; }

  // `call/own`, unless `own` starts with `call` already.
  int32_t Nested(int32_t call, int32_t own) {
    const Name& name = names_[own];
    return call == 0 ? own : name.last_call == call ? name.last_nested : LookUp(call, own);
  }

 private:
  struct Name {
    std::string_view text;
    int32_t last_call = 0;
    int32_t last_nested = 0;
  };

  int32_t LookUp(int32_t call, int32_t own);
  int32_t Join(int32_t call, int32_t own);
  int32_t Append(std::string_view text);

  Module& module_;
  std::vector<Name> names_ = {Name()};
  absl::flat_hash_map<std::string_view, int32_t, ByText, ByText> by_text_;
  absl::flat_hash_map<std::pair<int32_t, int32_t>, int32_t> by_parts_;
  std::string buffer_;
};

}  // namespace hlo
