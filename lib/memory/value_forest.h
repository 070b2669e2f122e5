// Values as trees whose leaves are buffers. Trees share their parts, so making a tuple or taking
// an element costs the same for any size of the elements.

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace hlo {

class ValueForest {
 public:
  using Value = int32_t;
  static constexpr Value kNone = -1;

  Value Leaf(int32_t buffer) { return Add({.buffer = buffer}); }
  Value Tuple(absl::Span<const Value> elements) {
    const auto first = static_cast<uint32_t>(elements_.size());
    elements_.insert(elements_.end(), elements.begin(), elements.end());
    return Add({.first = first, .count = static_cast<uint32_t>(elements.size())});
  }

  // kNone if there is nothing at `index`.
  Value At(Value value, absl::Span<const int64_t> index) const {
    for (const int64_t i : index) {
      if (value == kNone || i < 0 || i >= nodes_[value].count) return kNone;
      value = ElementsOf(value)[i];
    }
    return value;
  }
  // kNone unless it is a leaf.
  int32_t BufferOf(Value value) const { return value == kNone ? kNone : nodes_[value].buffer; }
  void AppendBuffers(Value value, std::vector<int32_t>& buffers) const {
    if (BufferOf(value) != kNone) buffers.push_back(BufferOf(value));
    for (const Value element : ElementsOf(value)) AppendBuffers(element, buffers);
  }

  void Use(Value value, int32_t time) {
    nodes_[value].last_use = std::max(nodes_[value].last_use, time);
  }
  // A use of a tuple is a use of all in it. Calls `report(buffer, time)` for each leaf.
  template <typename Report>
  void ReportLastUses(Report report) {
    for (auto value = static_cast<Value>(nodes_.size()); value-- > 0;) {
      const Node node = nodes_[value];
      if (node.buffer != kNone) report(node.buffer, node.last_use);
      for (const Value element : ElementsOf(value)) Use(element, node.last_use);
    }
  }

 private:
  struct Node {
    int32_t buffer = kNone;
    uint32_t first = 0;
    uint32_t count = 0;
    int32_t last_use = 0;
  };

  Value Add(Node node) {
    nodes_.push_back(node);
    return static_cast<Value>(nodes_.size()) - 1;
  }
  absl::Span<const Value> ElementsOf(Value value) const {
    return absl::MakeConstSpan(elements_).subspan(nodes_[value].first, nodes_[value].count);
  }

  std::vector<Node> nodes_;  // Elements stand before their tuples.
  std::vector<Value> elements_;
};

}  // namespace hlo
