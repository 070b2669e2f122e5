// Computes chosen elements of lazy values, in two sweeps: from users to operands to learn which
// elements are needed, and back to compute them. The interpreter does the arithmetic, on vectors.

#include <algorithm>
#include <cstring>
#include <utility>

#include "absl/algorithm/container.h"
#include "lib/eval/convert.h"
#include "lib/validate/lazy_values.h"
#include "lib/validate/values.h"

namespace hlo::validate {
namespace {

constexpr double kWorkPerRead = 40;

// Element `i` of `target` becomes element `choose(i)` of `source`, unless that is kNotRead.
template <typename Choose>
void CopyElements(const Literal& source, Literal& target, Choose choose) {
  const Literal converted = eval::ConvertTo(source, target.shape().element_type());
  const int64_t width = ByteWidth(target.shape().element_type());
  std::byte* bytes = target.mutable_bytes().data();
  for (int64_t i = 0; i < target.shape().element_count(); ++i) {
    const int64_t from = choose(i);
    if (from != kNotRead) std::memcpy(bytes + i * width, &converted.bytes()[from * width], width);
  }
}

Literal AsRows(const Literal& vector, int64_t rows) {
  return vector.WithShape(
      Shape::Array(vector.shape().element_type(), {rows, vector.shape().element_count() / rows}));
}

}  // namespace

absl::StatusOr<Literal> LazyValues::Whole(Id id) {
  const Shape shape = ShapeOf(id);
  if (nodes_[id].value.shape()) return nodes_[id].value;
  if (shape.is_tuple()) {
    std::vector<Literal> elements;
    for (const Id element : nodes_[id].operands) {
      HLO_ASSIGN_OR_RETURN(elements.emplace_back(), Whole(element));
    }
    return Literal::Tuple(std::move(elements));
  }
  HLO_RETURN_IF_ERROR(trial_.Spend(DrawingWork(shape)));
  HLO_ASSIGN_OR_RETURN(const Literal elements, Read(id, AllPositions(shape)));
  return nodes_[id].value = elements.WithShape(shape);
}

absl::StatusOr<Literal> LazyValues::Read(Id array, absl::Span<const int64_t> positions) {
  Needs needs;
  if (nodes_[array].is_deferred() && !positions.empty()) {
    needs[array].positions.assign(positions.begin(), positions.end());
  }
  // Planning a node adds only needs that come before its own.
  for (auto it = needs.end(); it != needs.begin();) {
    --it;
    HLO_RETURN_IF_ERROR(Plan(nodes_[it->first], it->second, needs));
  }
  for (auto& [id, need] : needs) {
    HLO_ASSIGN_OR_RETURN(need.values, Compute(nodes_[id], need, needs));
    need.reads = {};
  }
  return Fetch(array, positions, needs);
}

absl::Status LazyValues::Plan(const Node& node, Need& need, Needs& needs) {
  absl::c_sort(need.positions);
  need.positions.erase(std::unique(need.positions.begin(), need.positions.end()),
                       need.positions.end());
  const ElementRule rule =
      node.exchange ? ElementRule{.read_operands = 1, .width = 1.0 * node.exchange->width()}
                    : RuleFor(*node.instruction);
  HLO_RETURN_IF_ERROR(
      trial_.Spend(kWorkPerRead * need.positions.size() * (1 + rule.width * rule.read_operands)));
  if (node.exchange) {
    need.reads = {node.exchange->SourcesOf(need.positions)};
  } else {
    std::vector<Literal> whole;
    for (size_t k = rule.read_operands; k < node.operands.size(); ++k) {
      whole.push_back(nodes_[node.operands[k]].value);
    }
    need.reads = FindReads(*node.instruction, whole, need.positions);
  }
  for (size_t k = 0; k < need.reads.size(); ++k) {
    const Id operand = node.operands[k];
    const auto is_read = [](int64_t position) { return position != kNotRead; };
    if (!nodes_[operand].is_deferred() || absl::c_none_of(need.reads[k], is_read)) continue;
    absl::c_copy_if(need.reads[k], std::back_inserter(needs[operand].positions), is_read);
  }
  return absl::OkStatus();
}

Literal LazyValues::Fetch(Id id, absl::Span<const int64_t> positions, const Needs& needs) const {
  const Node& node = nodes_[id];
  if (node.value.shape()) return ElementsAt(node.value, positions);
  std::vector<int64_t> places(positions.begin(), positions.end());
  if (node.pool.shape()) {
    const int64_t choices = node.pool.shape().element_count();
    for (int64_t& place : places) {
      if (place != kNotRead) place = RandomBits(place).Below(choices);
    }
    return ElementsAt(node.pool, places);
  }
  const auto need = needs.find(id);
  if (need == needs.end())
    return ElementsAt(Literal::Zeros(Shape::Scalar(node.shape.element_type())), places);
  const std::vector<int64_t>& computed = need->second.positions;
  for (int64_t& place : places) {
    if (place != kNotRead) place = absl::c_lower_bound(computed, place) - computed.begin();
  }
  return ElementsAt(need->second.values, places);
}

absl::StatusOr<Literal> LazyValues::Compute(const Node& node, const Need& need,
                                            const Needs& needs) {
  std::vector<Literal> operands;
  for (size_t k = 0; k < need.reads.size(); ++k) {
    operands.push_back(Fetch(node.operands[k], need.reads[k], needs));
  }
  if (node.exchange) return node.exchange->Combine(need.positions, operands[0]);

  const Instruction& instruction = *node.instruction;
  const auto count = static_cast<int64_t>(need.positions.size());
  const Shape shape = Shape::Array(instruction.element_type(), {count});
  const ElementRule::Kind kind = RuleFor(instruction).kind;
  if (kind == ElementRule::Kind::kMap) {
    return Evaluate({instruction.opcode(), shape, {}, instruction.attributes()}, operands);
  }
  if (kind == ElementRule::Kind::kProduct) {
    const Attributes rows = Attributes()
                                .With(attr::kLhsBatchDims, {0})
                                .With(attr::kRhsBatchDims, {0})
                                .With(attr::kLhsContractingDims, {1})
                                .With(attr::kRhsContractingDims, {1});
    return Evaluate({Opcode::kDot, shape, {}, rows},
                    {AsRows(operands[0], count), AsRows(operands[1], count)});
  }
  if (kind == ElementRule::Kind::kFold) {
    const Literal& initial = nodes_[node.operands[1]].value;
    CopyElements(initial, operands[0],
                 [&](int64_t i) { return need.reads[0][i] == kNotRead ? 0 : kNotRead; });
    return Evaluate({Opcode::kReduce,
                     shape,
                     {},
                     Attributes().With(attr::kDimensions, {1}),
                     instruction.callees()},
                    {AsRows(operands[0], count), initial});
  }
  Literal result = Literal::Zeros(shape);
  for (int64_t i = 0; i < count && kind == ElementRule::Kind::kIota; ++i) {
    result.SetInt(i, IndexAt(node.shape, need.positions[i])[instruction.Get(attr::kIotaDimension)]);
  }
  for (size_t k = 0; k < operands.size(); ++k) {
    CopyElements(operands[k], result,
                 [&](int64_t i) { return need.reads[k][i] == kNotRead ? kNotRead : i; });
  }
  return result;
}

absl::StatusOr<Literal> LazyValues::Evaluate(const Operation& operation,
                                             absl::Span<const Literal> operands) {
  std::vector<Shape> shapes;
  for (const Literal& operand : operands) shapes.push_back(operand.shape());
  const Instruction* instruction = scratch_.Add(operation, shapes);
  if (instruction == nullptr) return Error("its reducer calls another computation");
  return trial_.evaluator().Evaluate(*instruction, operands);
}

}  // namespace hlo::validate
