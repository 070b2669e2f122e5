// Checks where buffer shapes, such as b(f32[4]), may appear, and that each value is written once.

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/verify/checks.h"

namespace hlo {
namespace {

bool IsBufferOf(Shape buffer, Shape array) {
  return buffer.is_buffer() && Compatible(buffer.element(0), array) &&
         buffer.element(0).dynamic_mask() == array.dynamic_mask();
}

void CheckBufferLifetimeCall(const Instruction& call, Faults& faults) {
  const std::string_view target = call.Get(attr::kCustomCallTarget);
  if (target == "CreateBuffer") {
    if (call.operand_count() == 0 && call.shape().is_buffer()) return;
    return faults.Add(call,
                      "to CreateBuffer must give a buffer from no operands, but gives {} from {}",
                      call.shape(), call.operand_count());
  }
  if (call.operand_count() != 1) {
    return faults.Add(call, "to {} needs 1 operand, but got {}", target, call.operand_count());
  }
  const Shape input = call.operand(0)->shape();
  const bool pins = target == "Pin";
  if (pins ? !IsBufferOf(call.shape(), input) : !IsBufferOf(input, call.shape())) {
    return faults.Add(call, "to {} must turn {}, but turns {} into {}", target,
                      pins ? "an array into its buffer" : "a buffer into its array",
                      call.operand(0), call.shape());
  }
  if (const int64_t count = std::ssize(call.Get(attr::kOutputToOperandAliasing)); count != 1) {
    faults.Add(call, "to {} needs 1 entry in output_to_operand_aliasing, but has {}", target,
               count);
  }
}

// Each buffer that goes into a custom call comes out again, and the aliases say where.
void CheckBufferAliases(const Instruction& call, Faults& faults) {
  constexpr int64_t kResult = -1;
  std::map<std::pair<int64_t, ShapeIndex>, int64_t> entries;
  for (const OperandAlias& alias : call.Get(attr::kOutputToOperandAliasing)) {
    ++entries[{kResult, alias.output_index}];
    ++entries[{alias.operand, alias.operand_index}];
  }
  bool failed = false;
  for (int64_t i = kResult; i < call.operand_count() && !failed; ++i) {
    const Instruction* value = i == kResult ? &call : call.operand(i);
    if (!value->shape().holds_buffer()) continue;
    value->shape().ForEachLeaf([&](Shape leaf, const ShapeIndex& index) {
      if (failed || !leaf.is_buffer() || entries[{i, index}] == 1) return;
      failed = true;
      faults.Add(call,
                 "needs 1 entry in output_to_operand_aliasing for the buffer at index {} of {}, "
                 "but has {}",
                 index, value, entries[{i, index}]);
    });
  }
}

bool MayHandleBuffers(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kAsyncDone:
    case Opcode::kAsyncStart:
    case Opcode::kAsyncUpdate:
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kGetTupleElement:
    case Opcode::kTuple:
    case Opcode::kUnknown:
    case Opcode::kWhile:
      return true;
    case Opcode::kParameter:
      return !instruction.parent()->is_entry();
    case Opcode::kCall:
      return instruction.FrontendAttribute("_xla_stream_annotation").has_value();
    default:
      return false;
  }
}

void CheckBufferUse(const Instruction& instruction, Faults& faults) {
  if (instruction.Is(Opcode::kCustomCall)) {
    return MakesOrEndsBuffer(instruction) ? CheckBufferLifetimeCall(instruction, faults)
                                          : CheckBufferAliases(instruction, faults);
  }
  if (MayHandleBuffers(instruction)) return;
  for (const Instruction* operand : instruction.operands()) {
    if (!operand->shape().holds_buffer()) continue;
    return faults.Add(instruction, "cannot take a buffer, but got {}", operand);
  }
  if (instruction.shape().holds_buffer()) {
    faults.Add(instruction, "cannot give a buffer, but has the shape {}", instruction.shape());
  }
}

bool WritesItsBuffers(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Opcode::kCall:
    case Opcode::kConditional:
    case Opcode::kCustomCall:
    case Opcode::kDynamicUpdateSlice:
    case Opcode::kFusion:
    case Opcode::kWhile:
      return true;
    case Opcode::kTuple: {
      const absl::Span<const CallSite> sites = instruction.parent()->call_sites();
      return instruction.is_root() && std::any_of(sites.begin(), sites.end(), [](CallSite site) {
               return site.instruction->Is(Opcode::kWhile);
             });
    }
    default:
      return false;
  }
}

// The values that hold buffers, seen through tuple and get-tuple-element. A value is named by the
// id of the first instruction that gives it, and is marked at most once, so the cost is linear.
class BufferWriters {
 public:
  explicit BufferWriters(const Computation& computation) : values_(computation.id_bound()) {
    for (const Instruction* instruction : PostOrder(computation)) {
      if (instruction->shape().holds_buffer()) Define(*instruction);
    }
  }

  // Gives the other writer, if some buffer in `operand` already has one.
  const Instruction* Write(const Instruction& operand, const Instruction& writer) {
    std::vector<uint32_t> pending = {values_[operand.id()].name};
    while (!pending.empty()) {
      Value& value = values_[pending.back()];
      pending.pop_back();
      if (!value.is_checked || value.writer == &writer) continue;
      if (value.writer != nullptr) return value.writer;
      value.writer = &writer;
      for (const auto& [index, element] : value.elements) pending.push_back(element);
    }
    return nullptr;
  }

 private:
  struct Value {
    uint32_t name = 0;
    bool is_checked = false;  // XLA does not follow what a call or an async operation gives.
    std::map<int64_t, uint32_t> elements;  // Those that some instruction gives.
    const Instruction* writer = nullptr;
  };

  void Define(const Instruction& instruction) {
    Value& value = values_[instruction.id()];
    value.name = instruction.id();
    if (instruction.Is(Opcode::kGetTupleElement)) {
      Value& tuple = values_[values_[instruction.operand(0)->id()].name];
      value.name = tuple.elements.emplace(instruction.Get(attr::kIndex), value.name).first->second;
      value.is_checked = tuple.is_checked;
    } else if (instruction.Is(Opcode::kTuple)) {
      for (int64_t i = 0; i < instruction.operand_count(); ++i) {
        const Instruction* element = instruction.operand(i);
        if (!element->shape().holds_buffer()) continue;
        const uint32_t name = value.elements[i] = values_[element->id()].name;
        value.is_checked |= values_[name].is_checked;
      }
    } else {
      value.is_checked = !instruction.Is(Opcode::kCall) && !IsAsync(instruction.opcode());
    }
  }

  std::vector<Value> values_;
};

void CheckSingleWriters(const Computation& computation, Faults& faults) {
  BufferWriters writers(computation);
  for (const Instruction* instruction : computation.instructions()) {
    if (!WritesItsBuffers(*instruction)) continue;
    for (const Instruction* operand : instruction->operands()) {
      if (!operand->shape().holds_buffer()) continue;
      if (const Instruction* other = writers.Write(*operand, *instruction)) {
        faults.Add(*operand, "gives a buffer that may have one writer, but {} and {} write it",
                   Cited{other}, Cited{instruction});
        break;
      }
    }
  }
}

}  // namespace

bool MakesOrEndsBuffer(const Instruction& custom_call) {
  const std::string_view target = custom_call.Get(attr::kCustomCallTarget);
  return target == "Pin" || target == "Unpin" || target == "CreateBuffer";
}

void CheckBuffers(const Computation& computation, Faults& faults) {
  if (computation.async_start() != nullptr) {
    if (computation.root()->Is(Opcode::kCustomCall)) CheckBufferUse(*computation.root(), faults);
    return;
  }
  for (const Instruction* instruction : computation.instructions()) {
    CheckBufferUse(*instruction, faults);
  }
  CheckSingleWriters(computation, faults);
}

}  // namespace hlo
