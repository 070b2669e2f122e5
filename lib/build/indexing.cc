#include "lib/build/indexing.h"

#include <algorithm>

#include "lib/build/arrays.h"
#include "lib/build/elementwise.h"
#include "lib/types/integer_range.h"

namespace hlo {
namespace {

struct IndexList {
  IntList IndexDimensions::*member;
  AttributeKey<IntList> in_gather;
  AttributeKey<IntList> in_scatter;
};

constexpr IndexList kIndexLists[] = {
    {&IndexDimensions::window, attr::kOffsetDims, attr::kUpdateWindowDims},
    {&IndexDimensions::collapsed, attr::kCollapsedSliceDims, attr::kInsertedWindowDims},
    {&IndexDimensions::index_map, attr::kStartIndexMap, attr::kScatterDimsToOperandDims},
    {&IndexDimensions::operand_batching, attr::kOperandBatchingDims, attr::kInputBatchingDims},
    {&IndexDimensions::indices_batching, attr::kStartIndicesBatchingDims,
     attr::kScatterIndicesBatchingDims},
};

Attributes WithIndexDimensions(Attributes attributes, Opcode opcode,
                               const IndexDimensions& dimensions) {
  for (const IndexList& list : kIndexLists) {
    attributes = attributes.With(opcode == Opcode::kGather ? list.in_gather : list.in_scatter,
                                 dimensions.*list.member);
  }
  return attributes.With(attr::kIndexVectorDim, dimensions.vector_dimension);
}

// `type`, or a wider one if that cannot count to each of `sizes`.
ElementType TypeThatCounts(ElementType type, IntSpan sizes) {
  const int64_t largest = Largest(sizes);
  return static_cast<uint64_t>(largest) <= IntegerRange(type).max() ? type : IndexTypeFor(largest);
}

}  // namespace

IndexDimensions IndexDimensions::Of(const Instruction& gather_or_scatter) {
  IndexDimensions dimensions = {.vector_dimension = gather_or_scatter.Get(attr::kIndexVectorDim)};
  for (const IndexList& list : kIndexLists) {
    dimensions.*list.member = gather_or_scatter.Get(
        gather_or_scatter.Is(Opcode::kGather) ? list.in_gather : list.in_scatter);
  }
  return dimensions;
}

Value Gather(const Value& x, const Value& indices, const IndexDimensions& dimensions,
             IntSpan slice_sizes, Attributes flags) {
  return Apply(Opcode::kGather, {x, indices},
               WithIndexDimensions(flags, Opcode::kGather, dimensions)
                   .With(attr::kSliceSizes, ToList(slice_sizes)));
}

Value Scatter(const Value& x, const Value& indices, const Value& updates,
              const IndexDimensions& dimensions, const Combiner& combiner, Attributes flags) {
  const Values arrays = Unpack(x);
  return Apply(Opcode::kScatter, Joined(Joined(arrays, {indices}), Unpack(updates)),
               WithIndexDimensions(flags, Opcode::kScatter, dimensions), {},
               {combiner.ToCalleeFor(arrays)});
}

Value ScatterElements(const Value& x, const Values& coordinates, const Value& updates,
                      const Combiner& combiner, Attributes flags) {
  Values columns;
  for (const Value& coordinate : coordinates) columns.push_back(ExpandDim(coordinate, -1));
  const IntList all = ToList(Sequence(0, x.rank()));
  return Scatter(x, Concatenate(std::move(columns), -1), updates,
                 {.collapsed = all, .index_map = all, .vector_dimension = updates.rank()}, combiner,
                 flags);
}

IndexedWindows::IndexedWindows(const Instruction& instruction)
    : instruction_(instruction),
      dimensions_(IndexDimensions::Of(instruction)),
      indices_(instruction.operand(instruction.operand_count() / 2)),
      flags_(Attributes()
                 .With(attr::kIndicesAreSorted, instruction.Get(attr::kIndicesAreSorted))
                 .With(attr::kUniqueIndices, instruction.Get(attr::kUniqueIndices))) {
  const int64_t along = dimensions_.vector_dimension;
  if (along == indices_.rank()) indices_ = ExpandDim(indices_, -1);
  count_ = Product(SizesWith(indices_, along, 1));
  if (!dimensions_.operand_batching.empty()) JoinBatchingDimensions();
  vectors_ = Reshape(MoveDim(indices_, along, -1), {count_, std::ssize(dimensions_.index_map)});

  const bool gathers = instruction.Is(Opcode::kGather);
  const Shape windows = (gathers ? instruction : *instruction.operands().back()).shape();
  sizes_.assign(windows.dimensions().begin(), windows.dimensions().end());
  order_ = Concatenated(OtherDimensions(windows.rank(), dimensions_.window), dimensions_.window);
  const int64_t rank = instruction.operand(0)->shape().rank();
  const Dimensions shown = OtherDimensions(rank, dimensions_.collapsed);
  window_sizes_.assign(rank, 1);
  for (size_t i = 0; i < shown.size(); ++i) window_sizes_[shown[i]] = sizes_[dimensions_.window[i]];
}

void IndexedWindows::JoinBatchingDimensions() {
  IndexDimensions& d = dimensions_;
  const ElementType type =
      TypeThatCounts(indices_.type(), Pick(indices_.sizes(), d.indices_batching));
  Values parts;
  for (const int64_t batch : d.indices_batching) {
    parts.push_back(Iota(type, SizesWith(indices_, d.vector_dimension, 1), batch));
  }
  if (!d.index_map.empty()) parts.push_back(Convert(indices_, type));
  indices_ = Concatenate(std::move(parts), d.vector_dimension);
  d.index_map = ToList(Concatenated(d.operand_batching, d.index_map));
  d.collapsed = ToList(Concatenated(d.operand_batching, d.collapsed));
  std::ranges::sort(d.collapsed);
  d.operand_batching.clear();
  d.indices_batching.clear();
  flags_ = flags_.Without(attr::kIndicesAreSorted);
}

Value IndexedWindows::operands() const {
  const InstructionSpan arrays = instruction_.operands().first(instruction_.operand_count() / 2);
  return Pack({arrays.begin(), arrays.end()});
}

Value IndexedWindows::updates() const {
  const InstructionSpan arrays = instruction_.operands().last(instruction_.operand_count() / 2);
  return Pack({arrays.begin(), arrays.end()});
}

IndexDimensions IndexedWindows::RowDimensions() const {
  return {.window = ToList(Sequence(1, 1 + std::ssize(window_sizes_))),
          .index_map = dimensions_.index_map,
          .vector_dimension = 1};
}

Values IndexedWindows::Starts(const Value& i) const {
  const ElementType narrowest =
      BitWidth(vectors_.type()) < 32 ? ElementType::kS32 : vectors_.type();
  const Value vector =
      Convert(DynamicSliceIn(vectors_, 0, i),
              TypeThatCounts(narrowest, instruction_.operand(0)->shape().dimensions()));
  Values starts(window_sizes_.size(), Value(0));
  for (int64_t k = 0; k < std::ssize(dimensions_.index_map); ++k) {
    starts[dimensions_.index_map[k]] = Reshape(SliceIn(vector, 1, {k, k + 1}), {});
  }
  return starts;
}

Value IndexedWindows::FromRows(const Value& rows) const {
  return Transpose(Reshape(rows, Pick(sizes_, order_)), InversePermutation(order_));
}

Value IndexedWindows::ToRows(const Value& updates) const {
  return EachOf(updates,
                [&](const Value& x) { return Reshape(Transpose(x, order_), row_sizes()); });
}

}  // namespace hlo
