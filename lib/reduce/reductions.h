// The ways to make a module smaller. Each lists the places where it applies, and edits those that
// its chunk selects. The result is usually valid, and the reducer drops it if not.

#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "lib/reduce/shrinker.h"

namespace hlo {

// A window that slides over a list, which may shrink meanwhile.
class Chunk {
 public:
  // The window is this fraction of the first list that it is shown.
  explicit Chunk(size_t parts) : parts_(parts) {}

  template <typename T>
  std::vector<T> Of(const std::vector<T>& places) {
    if (size_ == 0) size_ = std::max<size_t>(1, (places.size() + parts_ - 1) / parts_);
    total_ = places.size();
    return {places.begin() + std::min(begin_, total_),
            places.begin() + std::min(begin_ + size_, total_)};
  }

  void Advance() { begin_ += size_; }
  bool is_past_end() const { return begin_ >= total_; }
  size_t size() const { return size_; }

 private:
  size_t parts_;
  size_t size_ = 0;
  size_t begin_ = 0;
  size_t total_ = 0;
};

// The instructions for which `wanted` holds, in module and creation order.
std::vector<Instruction*> InstructionsWhere(const Module& module,
                                            bool (*wanted)(const Instruction&));

// reduce_instructions.cc
void RemoveFromEntry(ModuleEditor& shrinker, Chunk& chunk);
void RemoveFromCallees(ModuleEditor& shrinker, Chunk& chunk);
void BypassInstructions(ModuleEditor& shrinker, Chunk& chunk);
void BypassTuples(ModuleEditor& shrinker, Chunk& chunk);

// reduce_calls.cc
void RemoveUncalledComputations(ModuleEditor& shrinker, Chunk& chunk);
void InlineCallees(ModuleEditor& shrinker, Chunk& chunk);
void PromoteCallee(ModuleEditor& shrinker, Chunk& chunk);
void ReturnEarly(ModuleEditor& shrinker, Chunk& chunk);

// reduce_tuples.cc
void NarrowTuples(ModuleEditor& shrinker, Chunk& chunk);

// reduce_details.cc
void DropMetadata(ModuleEditor& shrinker, Chunk& chunk);
void DropShardings(ModuleEditor& shrinker, Chunk& chunk);
void DropFrontendAttributes(ModuleEditor& shrinker, Chunk& chunk);
void DropBackendConfigs(ModuleEditor& shrinker, Chunk& chunk);
void DropControlDependencies(ModuleEditor& shrinker, Chunk& chunk);
void DropHeaderAttributes(ModuleEditor& shrinker, Chunk& chunk);

}  // namespace hlo
