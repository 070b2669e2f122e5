// The instructions of the body that is being read, by the names that the text gives them.

#pragma once

#include <cstdint>
#include <string_view>

#include "lib/ir/computation.h"
#include "lib/support/position_index.h"
#include "lib/support/text_hash.h"

namespace hlo {

[[gnu::always_inline]] inline uint32_t HashName(std::string_view name) {
  return static_cast<uint32_t>(HashText(name));
}

class Scope {
 public:
  // Starts on a computation that has no instructions yet.
  void Reset(Computation* computation) {
    computation_ = computation;
    index_.Clear();
  }

  Computation* computation() const { return computation_; }

  [[gnu::always_inline]] Instruction* Find(std::string_view name, uint32_t hash) const {
    const uint32_t id = index_.Find(hash, HasName{*computation_, name});
    return id != PositionIndex::kAbsent ? computation_->instruction(id) : nullptr;
  }

  void Prefetch(uint32_t hash) const { index_.Prefetch(hash); }

  // Takes in the computation's newest instruction. Gives that, or an earlier one of the same name.
  [[gnu::always_inline]] Instruction* Add(const Instruction& newest, uint32_t hash) {
    const HasName same_name = {*computation_, newest.name()};
    return computation_->instruction(index_.FindOrAddAt(newest.id(), hash, same_name));
  }

 private:
  struct HasName {
    [[gnu::always_inline]] bool operator()(uint32_t id) const {
      return SameText(computation.instruction(id)->name(), name);
    }

    const Computation& computation;
    std::string_view name;
  };

  Computation* computation_ = nullptr;
  PositionIndex index_;
};

}  // namespace hlo
