#include "lib/driver/non_finite.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "lib/analysis/source_map.h"
#include "lib/eval/convert.h"
#include "lib/eval/kernels.h"
#include "lib/support/diagnostic.h"
#include "lib/types/literal_text.h"

namespace hlo {
namespace {

// More would push the rest of the message off the screen.
constexpr size_t kMaxOperandNotes = 4;
constexpr size_t kMaxLoopNotes = 4;

enum class NonFinite : uint8_t { kNan, kInf };

bool HoldsFloats(const Literal& value) {
  return value.shape().is_array() && IsFloat(ComponentType(value.shape().element_type()));
}

template <typename T>
void MarkNumbers(absl::Span<const T> numbers, NonFinite kind, std::vector<int64_t>& positions,
                 size_t parts) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (kind == NonFinite::kNan ? !std::isnan(numbers[i]) : !std::isinf(numbers[i])) continue;
    const auto position = static_cast<int64_t>(i / parts);
    if (positions.empty() || positions.back() != position) positions.push_back(position);
  }
}

// The elements of that kind, in rising order. Either part of a complex number counts.
std::vector<int64_t> PositionsOf(NonFinite kind, const Literal& value) {
  std::vector<int64_t> positions;
  if (!HoldsFloats(value)) return positions;
  const ElementType type = eval::ComputeType(value.shape().element_type());
  const Literal wide = eval::ConvertTo(value, type);
  const size_t parts = IsComplex(type) ? 2 : 1;
  if (ComponentType(type) == ElementType::kF32) {
    MarkNumbers(wide.data<float>(), kind, positions, parts);
  } else {
    MarkNumbers(wide.data<double>(), kind, positions, parts);
  }
  return positions;
}

// Whether element i of `operand` is the only one that element i of the value comes from.
bool LinesUp(const EvaluationStep& step, const Literal& operand) {
  return IsElementwise(step.instruction.opcode()) &&
         SameDimensions(operand.shape(), step.value.shape());
}

// The elements of `array`, a part of the step's value, that are findings.
std::vector<int64_t> NewPositions(const EvaluationStep& step, const Literal& array,
                                  NonFinite kind) {
  std::vector<int64_t> positions = PositionsOf(kind, array);
  if (kind == NonFinite::kNan && step.operands.size() > 1) return positions;
  for (const Literal& operand : step.operands) {
    if (positions.empty()) break;
    const std::vector<int64_t> given = PositionsOf(kind, operand);
    if (!given.empty() && !LinesUp(step, operand)) return {};
    std::erase_if(positions, [&](int64_t i) { return std::ranges::binary_search(given, i); });
  }
  return positions;
}

std::string ElementText(const Literal& array, int64_t position) {
  Output out;
  PrintElement(array, position, out);
  return out.Take();
}

// ` at [1,2]`, or nothing for a scalar.
std::string IndexText(Shape array, int64_t position) {
  Dimensions index(array.rank());
  for (int64_t d = array.rank() - 1; d >= 0; --d) {
    index[d] = position % array.dimension(d);
    position /= array.dimension(d);
  }
  return index.empty() ? "" : StrCat(" at [", StrJoin(index, ","), "]");
}

// What an operand holds, where many of its elements may be the cause.
std::string RangeText(const Literal& array) {
  const Shape shape = array.shape();
  std::string text = shape.ToStringWithoutLayout();
  if (!shape.is_array() || shape.element_count() == 0) return text;
  for (const NonFinite kind : {NonFinite::kNan, NonFinite::kInf}) {
    const std::vector<int64_t> found = PositionsOf(kind, array);
    if (!found.empty())
      return StrCat(text, " with ", ElementText(array, found[0]), IndexText(shape, found[0]));
  }
  if (IsComplex(shape.element_type())) return text + ", all finite";
  int64_t least = 0;
  int64_t most = 0;
  for (int64_t i = 1; i < shape.element_count(); ++i) {
    if (array.GetDouble(i) < array.GetDouble(least)) least = i;
    if (array.GetDouble(i) > array.GetDouble(most)) most = i;
  }
  return StrCat(text, " from ", ElementText(array, least), " to ", ElementText(array, most));
}

std::vector<std::string> OperandNotes(const EvaluationStep& step, int64_t position) {
  std::vector<std::string> notes;
  for (const Literal& operand : step.operands.subspan(0, kMaxOperandNotes)) {
    const std::string value = operand.shape().is_scalar() ? ElementText(operand, 0)
                              : LinesUp(step, operand) ? ElementText(operand, position) + " there"
                                                       : RangeText(operand);
    const auto number = static_cast<int64_t>(notes.size());
    notes.push_back(StrCat("note: operand ", number, ", '",
                           step.instruction.operand(number)->name(), "', is ", value));
  }
  return notes;
}

// The user's line as reached through these very calls, and then the loops, innermost first.
std::vector<std::string> PlaceNotes(const EvaluationStep& step) {
  SourceMap map(step.instruction.parent()->module());
  SourceMap::Context context;
  std::vector<std::string> notes;
  for (const auto& [caller, trip] : step.callers) {
    if (caller->Is(Opcode::kWhile) || caller->Is(Opcode::kScan)) {
      const SourceLine line = map.Of(*caller, context).source;
      notes.push_back(StrCat(line, line.known() ? ": " : "", "note: in trip ", trip,
                             ", counted from 0, of the loop '", caller->name(), "'"));
    }
    context = map.Enter(*caller, context);
  }
  std::ranges::reverse(notes);
  notes.resize(std::min(notes.size(), kMaxLoopNotes));
  const std::string source = SourceNote(step.instruction, map.Of(step.instruction, context));
  if (!source.empty()) notes.insert(notes.begin(), source);
  return notes;
}

absl::Status ReportNonFinite(const EvaluationStep& step, const Literal& array,
                             const ShapeIndex& member, IntSpan positions) {
  const Instruction& instruction = step.instruction;
  const Shape shape = array.shape();
  Output message;
  message << instruction.opcode() << " '" << instruction.name()
          << (instruction.Is(Opcode::kParameter) ? "' is given " : "' gives ")
          << ElementText(array, positions[0]) << IndexText(shape, positions[0]);
  if (!member.empty()) message << " of member {" << StrJoin(member, ",") << '}';
  if (!shape.is_scalar()) {
    message << ", in " << positions.size() << " of the " << shape.element_count() << " elements of "
            << shape.ToStringWithoutLayout();
  }
  absl::Status error = LocatedError(instruction, message.Take());
  for (const std::string& note : PlaceNotes(step)) error = WithLine(error, note);
  for (const std::string& note : OperandNotes(step, positions[0])) error = WithLine(error, note);
  return error;
}

// Calls, tuples and their like only pass on what has been looked at.
bool BringsNewNumbers(const EvaluationStep& step) {
  if (step.instruction.Is(Opcode::kParameter)) return step.callers.empty();
  return eval::KernelFor(step.instruction).kind == eval::Kernel::Kind::kArray;
}

absl::Status CheckMember(const EvaluationStep& step, StopOn stop_on, const Literal& value,
                         ShapeIndex& member) {
  for (const NonFinite kind : {NonFinite::kNan, NonFinite::kInf}) {
    if (!(kind == NonFinite::kNan ? stop_on.nan : stop_on.inf)) continue;
    const std::vector<int64_t> positions = NewPositions(step, value, kind);
    if (!positions.empty()) return ReportNonFinite(step, value, member, positions);
  }
  for (int64_t i = 0; value.shape().is_tuple() && i < value.shape().tuple_size(); ++i) {
    member.push_back(i);
    HLO_RETURN_IF_ERROR(CheckMember(step, stop_on, value.elements()[i], member));
    member.pop_back();
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckFinite(const EvaluationStep& step, StopOn stop_on) {
  ShapeIndex member;
  return BringsNewNumbers(step) ? CheckMember(step, stop_on, step.value, member) : absl::OkStatus();
}

}  // namespace hlo
