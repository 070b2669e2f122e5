#include "lib/analysis/batches.h"

#include <algorithm>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/walk.h"

namespace hlo {
namespace {

// A topological order of the graph in which each batch so far is one node, its first member.
class BatchedOrder {
 public:
  explicit BatchedOrder(const Computation& computation)
      : order_(PostOrder(computation)),
        batch_of_(computation.id_bound(), kNone),
        marks_(computation.id_bound(), kNone) {}

  size_t size() const { return order_.size(); }
  // Null where a member was.
  Instruction* at(size_t position) const { return order_[position]; }

  // Starts another set of marks.
  void Unmark() { ++stamp_; }
  void Mark(const Instruction& x) { marks_[x.id()] = stamp_; }
  bool FollowsMarked(Instruction* node) const {
    const int64_t batch = batch_of_[node->id()];
    for (const Instruction* x :
         batch == kNone ? InstructionSpan(&node, 1) : InstructionSpan(batches_[batch])) {
      for (const InstructionSpan inputs : {x->operands(), x->control_predecessors()}) {
        if (std::ranges::any_of(inputs,
                                [this](const Instruction* input) { return IsMarked(*input); }))
          return true;
      }
    }
    return false;
  }

  // `batch` lies from `first` to `last`, and it and what depends on it there are marked. Those go
  // behind the rest.
  void Merge(std::vector<Instruction*> batch, size_t first, size_t last) {
    for (const Instruction* member : batch) batch_of_[member->id()] = std::ssize(batches_);
    for (size_t p = first + 1; p <= last; ++p) {
      if (order_[p] != nullptr && batch_of_[order_[p]->id()] == std::ssize(batches_))
        order_[p] = nullptr;
    }
    batches_.push_back(std::move(batch));
    std::stable_partition(order_.begin() + first, order_.begin() + last + 1,
                          [this](const Instruction* x) { return x == nullptr || !IsMarked(*x); });
  }

  std::vector<std::vector<Instruction*>> TakeBatches() { return std::move(batches_); }

 private:
  static constexpr int64_t kNone = -1;

  bool IsMarked(const Instruction& x) const {
    const int64_t batch = batch_of_[x.id()];
    return marks_[(batch == kNone ? x : *batches_[batch][0]).id()] == stamp_;
  }

  std::vector<Instruction*> order_;
  std::vector<std::vector<Instruction*>> batches_;
  std::vector<int64_t> batch_of_;  // By id, as are the marks.
  std::vector<int64_t> marks_;
  int64_t stamp_ = 0;
};

}  // namespace

std::vector<std::vector<Instruction*>> FindBatches(
    const Computation& computation, std::vector<int64_t> keys,
    absl::FunctionRef<bool(InstructionSpan batch, const Instruction& candidate)> admits) {
  absl::flat_hash_map<int64_t, int64_t> left;  // By key.
  for (const int64_t key : keys) ++left[key];
  BatchedOrder order(computation);
  for (size_t first = 0; first < order.size();) {
    Instruction* start = order.at(first);
    const int64_t key = start != nullptr ? keys[start->id()] : kNoBatchKey;
    if (key == kNoBatchKey) {
      ++first;
      continue;
    }
    std::vector<Instruction*> batch;
    size_t last = first;
    order.Unmark();
    for (size_t p = first; left[key] != 0; ++p) {
      Instruction* node = order.at(p);
      if (node == nullptr) continue;
      const bool follows = order.FollowsMarked(node);
      if (keys[node->id()] == key) {
        if (!batch.empty() && (follows || !admits(batch, *node))) break;
        batch.push_back(node);
        keys[node->id()] = kNoBatchKey;
        --left[key];
        last = p;
      } else if (!follows) {
        continue;
      }
      order.Mark(*node);
    }
    if (batch.size() > 1) order.Merge(std::move(batch), first, last);
  }
  return order.TakeBatches();
}

}  // namespace hlo
