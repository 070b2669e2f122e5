#include "passes/simplify/algsimp/sketch.h"

#include <algorithm>
#include <utility>

#include "lib/analysis/conventions.h"
#include "lib/eval/evaluator.h"
#include "lib/types/literal_text.h"
#include "passes/simplify/algsimp/match.h"
#include "passes/simplify/portable.h"

namespace hlo::algsimp {
namespace {

// Bounds the search for an instruction that a step would repeat.
constexpr size_t kMaxUsersToSearch = 24;

// Whether an instruction says nothing about where or how it is to be computed.
bool IsUnannotated(const Instruction& x) {
  const Annotations& annotations = x.annotations();
  return !annotations.sharding && !annotations.frontend_attributes &&
         annotations.backend_config.empty();
}

bool IsTwin(const Instruction& x, const Sketch::Step& step) {
  if (!x.Is(step.opcode) || x.shape() != step.shape || x.attributes() != step.attributes ||
      x.operand_count() != std::ssize(step.operands)) {
    return false;
  }
  for (int64_t i = 0; i < x.operand_count(); ++i) {
    if (x.operand(i) != step.operands[i].instruction()) return false;
  }
  return (step.callee == nullptr || x.callee() == step.callee) && IsUnannotated(x) && IsPlain(x);
}

}  // namespace

// The interpreter takes instructions, so they are made in a module of no other use.
class Sketch::Folder {
 public:
  std::optional<Literal> Fold(Opcode opcode, ElementType type, absl::Span<const Literal> values,
                              Attributes attributes) {
    absl::InlinedVector<Instruction*, 3> operands;
    for (const Literal& value : values) operands.push_back(Placeholder(value.shape()));
    const Instruction* instruction =
        computation_->Add({opcode, Shape::Scalar(type), operands, attributes});
    absl::StatusOr<Literal> result = evaluator_.Evaluate(*instruction, values);
    if (!result.ok() || !IsPortableResult(opcode, values, *result) || !TextCanHold(*result))
      return std::nullopt;
    return *std::move(result);
  }

 private:
  Instruction* Placeholder(Shape shape) {
    for (Instruction* parameter : computation_->parameters()) {
      if (parameter->shape() == shape) return parameter;
    }
    return computation_->Add({.opcode = kParameter,
                              .shape = shape,
                              .parameter_number = computation_->parameter_count()});
  }

  Module module_{"scalars"};
  Computation* computation_ = module_.NewComputation("scalars");
  Evaluator evaluator_;
};

Sketch::Sketch(SideEffects& effects, bool is_after_backend)
    : effects_(&effects), is_after_backend_(is_after_backend) {}
Sketch::~Sketch() = default;

void Sketch::IndexConstants() {
  if (indexed_ == root_->parent()) return;
  indexed_ = root_->parent();
  constants_ = {};
  has_borders_ = indexed_->MayHave(kDomain) || HasManualRegion(*indexed_);
  for (Instruction* instruction : indexed_->instructions()) {
    if (instruction->Is(kConstant)) NoteConstant(instruction);
  }
}

void Sketch::NoteConstant(Instruction* constant) {
  if (constant->parent() != indexed_ || constant->shape().element_count() != 1) return;
  if (LiteralOf(constant) == nullptr) return;
  Instruction*& known = constants_[constant->literal().Hash()];
  if (known == nullptr || known->is_removed()) known = constant;
}

// Sharing a value would merge two buffers, or take it out of its domain or manual region, or spread
// the root's annotations to its other users.
bool Sketch::MayReuse() {
  if (is_after_backend_ || !IsUnannotated(*root_)) return false;
  IndexConstants();
  return !has_borders_;
}

Instruction* Sketch::FindConstant(const Literal& literal) {
  if (literal.shape().element_count() != 1 || !MayReuse()) return nullptr;
  const auto found = constants_.find(literal.Hash());
  if (found == constants_.end()) return nullptr;
  Instruction* known = found->second;
  const bool fits = !known->is_removed() && IsUnannotated(*known) && IsPlain(*known) &&
                    known->literal().IsIdentical(literal);
  return fits ? known : nullptr;
}

Instruction* Sketch::FindTwin(const Step& step) {
  if (step.operands.empty() || step.operands[0].instruction() == nullptr) return nullptr;
  for (Instruction* user : step.operands[0].instruction()->users().subspan(0, kMaxUsersToSearch)) {
    if (IsTwin(*user, step)) return MayReuse() ? user : nullptr;
  }
  return nullptr;
}

Term Sketch::Plan(Step step) {
  Term term;
  term.shape_ = step.shape;
  term.step_ = steps_.size();
  steps_.push_back(std::move(step));
  return term;
}

Term Sketch::Add(Step step) {
  if (Instruction* twin = FindTwin(step)) return twin;
  return Plan(std::move(step));
}

Term Sketch::Like(const Instruction& model, Terms operands, IntSpan sizes) {
  return Add({model.opcode(), Shape::Array(model.element_type(), sizes), std::move(operands),
              model.attributes(), model.callees().empty() ? nullptr : model.callee()});
}

Term Sketch::Like(const Instruction& model, Terms operands) {
  return Like(model, std::move(operands), model.shape().dimensions());
}

std::optional<Literal> Sketch::Fold(Opcode opcode, ElementType type,
                                    absl::Span<const Literal> operands, Attributes attributes) {
  if (folder_ == nullptr) folder_ = std::make_unique<Folder>();
  return folder_->Fold(opcode, type, operands, attributes);
}

Term Sketch::Constant(Literal literal) {
  if (Instruction* known = FindConstant(literal)) return known;
  const Shape shape = literal.shape();
  return Plan({.opcode = kConstant, .shape = shape, .literal = std::move(literal)});
}

Term Sketch::Splat(const Literal& value, IntSpan sizes) {
  const Shape shape = Shape::Array(value.shape().element_type(), sizes);
  if (shape.element_count() == 1) return Constant(value.ElementAt(0).WithShape(shape));
  return Add({kBroadcast, shape, {Constant(value.ElementAt(0))}});
}

Term Sketch::SplatLike(Term model, double value) {
  return Splat(Literal::Scalar(model.element_type(), value), model.dimensions());
}

Term Sketch::ScalarOf(Instruction* x) {
  if (x->shape().rank() == 0) return x;
  if (x->Is(kBroadcast) && x->operand(0)->shape().rank() == 0) return x->operand(0);
  return Constant(SplatOf(x)->ElementAt(0));
}

Term Sketch::Iota(ElementType type, IntSpan sizes, int64_t dimension) {
  return Plan(
      {kIota, Shape::Array(type, sizes), {}, Attributes().With(attr::kIotaDimension, dimension)});
}

Term Sketch::Unary(Opcode opcode, Term x) { return Add({opcode, x.shape().Plain(), {x}}); }

Term Sketch::Binary(Opcode opcode, Term lhs, Term rhs) {
  return Add({opcode, lhs.shape().Plain(), {lhs, rhs}});
}

Term Sketch::Compare(const Instruction& model, Direction direction, Term lhs, Term rhs) {
  return Add({kCompare, Shape::Array(ElementType::kPred, lhs.dimensions()), Terms{lhs, rhs},
              model.attributes().With(attr::kDirection, direction)});
}

Term Sketch::Select(Term predicate, Term if_true, Term if_false) {
  return Add({kSelect, if_true.shape().Plain(), {predicate, if_true, if_false}});
}

Term Sketch::Convert(Term x, ElementType type) {
  if (x.element_type() == type) return x;
  return Add({kConvert, Shape::Array(type, x.dimensions()), {x}});
}

Term Sketch::Broadcast(Term x, IntSpan sizes, IntSpan dimensions) {
  if (x.dimensions() == sizes && Ascends(dimensions)) return x;
  return Add({kBroadcast, Shape::Array(x.element_type(), sizes), {x}, WithDimensions(dimensions)});
}

Term Sketch::Spread(Term x, IntSpan sizes, IntSpan places) {
  const Term source = BeforeReshape(x);
  if (DifferInUnitsOnly(source.dimensions(), x.dimensions())) {
    if (const auto placed = PlaceDimensions(source.dimensions(), sizes, places)) {
      return Broadcast(source, sizes, *placed);
    }
  }
  if (const auto placed = PlaceDimensions(x.dimensions(), sizes, places)) {
    return Broadcast(x, sizes, *placed);
  }
  return Broadcast(Reshape(x, NonUnitSizes(x.dimensions())), sizes, places);
}

Term Sketch::Fill(Term scalar, IntSpan sizes) {
  const Literal* value = SplatOf(scalar.instruction());
  if (value != nullptr && NonUnitDimensions(sizes).empty()) return Splat(*value, sizes);
  return Broadcast(scalar, sizes, {});
}

Term Sketch::BeforeReshape(Term x) const {
  if (x.instruction() == nullptr) {
    const Step& step = steps_[x.step()];
    return step.opcode == kReshape ? step.operands[0] : x;
  }
  Instruction* source = Under(x.instruction(), kReshape);
  return source != nullptr ? source : x;
}

Term Sketch::Reshape(Term x, IntSpan sizes) {
  if (x.dimensions() == sizes) return x;
  const Term source = BeforeReshape(x);
  if (source.dimensions() == sizes) return source;
  if (source.instruction() != nullptr && IsUniform(source.instruction())) {
    return Fill(ScalarOf(source.instruction()), sizes);
  }
  return Add({kReshape, Shape::Array(x.element_type(), sizes), {source}});
}

Term Sketch::Transpose(Term x, IntSpan permutation) {
  const Dimensions sizes = Pick(x.dimensions(), permutation);
  if (Ascends(Pick(permutation, NonUnitDimensions(sizes)))) return Reshape(x, sizes);
  return Add({kTranspose, Shape::Array(x.element_type(), sizes), {x}, WithDimensions(permutation)});
}

Term Sketch::Reverse(Term x, IntSpan dimensions) {
  if (NonUnitDimensions(Pick(x.dimensions(), dimensions)).empty()) return x;
  return Add({kReverse, x.shape().Plain(), {x}, WithDimensions(dimensions)});
}

Term Sketch::Slice(Term x, SliceRanges ranges) {
  Dimensions sizes;
  for (SliceRange& range : ranges) {
    sizes.push_back((range.limit - range.start - 1) / range.stride + 1);
    if (sizes.back() == 1) range = {range.start, range.start + 1, 1};
  }
  if (IntSpan(sizes) == x.dimensions()) return x;
  return Add({kSlice, Shape::Array(x.element_type(), sizes), Terms{x},
              Attributes().With(attr::kSlice, std::move(ranges))});
}

Term Sketch::Pad(Term x, Term fill, Padding padding) {
  Dimensions sizes;
  bool pads = false;
  for (size_t d = 0; d < padding.size(); ++d) {
    const int64_t size = x.dimensions()[d];
    if (size == 1) padding[d].interior = 0;
    sizes.push_back(padding[d].low + size + (size - 1) * padding[d].interior + padding[d].high);
    pads |= padding[d] != PaddingDimension{};
  }
  if (!pads) return x;
  return Add({kPad, Shape::Array(x.element_type(), sizes), Terms{x, fill},
              Attributes().With(attr::kPadding, std::move(padding))});
}

Term Sketch::Concatenate(Terms pieces, int64_t dimension) {
  if (pieces.size() == 1) return pieces[0];
  Dimensions sizes(pieces[0].dimensions().begin(), pieces[0].dimensions().end());
  sizes[dimension] = 0;
  for (const Term& piece : pieces) sizes[dimension] += piece.dimensions()[dimension];
  const Shape shape = Shape::Array(pieces[0].element_type(), sizes);
  return Add({kConcatenate, shape, std::move(pieces), WithDimensions({dimension})});
}

Term Sketch::Reduce(const Instruction& model, Term x, IntSpan dimensions) {
  const Dimensions sizes = Pick(x.dimensions(), OtherDimensions(x.shape().rank(), dimensions));
  return Add({kReduce, Shape::Array(x.element_type(), sizes), Terms{x, model.operand(1)},
              WithDimensions(Pick(dimensions, SortingOrder(dimensions))), model.callee()});
}

}  // namespace hlo::algsimp
