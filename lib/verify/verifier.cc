// Visits each instruction once, and hands it to the checks that its opcode calls for.

#include "lib/verify/verifier.h"

#include <algorithm>
#include <atomic>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "lib/infer/infer.h"
#include "lib/infer/inference.h"
#include "lib/infer/layouts.h"
#include "lib/support/threads.h"
#include "lib/verify/checks.h"
#include "lib/verify/shape_memo.h"

namespace hlo {
namespace {

// A shortcut for the commonest opcodes whose rules need no new shape. False means "ask the rule".
bool PlainlyHasItsShape(const Instruction& instruction) {
  const Shape& shape = instruction.shape();
  const InstructionSpan operands = instruction.operands();
  switch (instruction.opcode()) {
    case Opcode::kConstant:
    case Opcode::kParameter:
      return operands.empty();
    case Opcode::kGetTupleElement: {
      if (operands.size() != 1) return false;
      const Shape& tuple = operands[0]->shape();
      const int64_t index = instruction.Get(attr::kIndex);
      return tuple.is_tuple() && InRange(index, tuple.tuple_size()) &&
             tuple.element(index) == shape;
    }
    case Opcode::kTuple:
      return shape.is_tuple() &&
             std::equal(shape.elements().begin(), shape.elements().end(), operands.begin(),
                        operands.end(), [](const Shape& element, const Instruction* operand) {
                          return Compatible(element, operand->shape());
                        });
    default:
      return false;
  }
}

class InstructionChecker {
 public:
  InstructionChecker(const VerifyOptions& options, Faults& faults)
      : options_(options), faults_(faults) {}

  void CheckAll(const Computation& computation) {
    const size_t earlier_faults = faults_.size();
    has_buffers_ = false;
    CheckPart(computation, 0, computation.id_bound());
    if (has_buffers_ && faults_.size() == earlier_faults && !faults_.overflowed())
      CheckBuffers(computation, faults_);
  }

  // The instructions with ids from `begin` to just before `end`.
  void CheckPart(const Computation& computation, uint32_t begin, uint32_t end) {
    for (uint32_t id = begin; id < end; ++id) {
      const Instruction* instruction = computation.instruction(id);
      if (instruction == nullptr) continue;
      if (faults_.overflowed()) return;
      opcodes_[static_cast<size_t>(instruction->opcode())] = true;
      if (!CheckShape(*instruction)) {
        faulty_.insert(instruction);
        continue;
      }
      has_buffers_ |= instruction->shape().holds_buffer();
      CheckByOpcode(*instruction);
      if (!instruction->is_annotated()) continue;
      const Annotations& annotations = instruction->annotations();
      if (annotations.sharding && options_.check_shardings) {
        CheckSharding(*instruction, fitting_shardings_, faults_);
      }
      if (annotations.origin) CheckOrigin(*instruction, faults_);
    }
  }

  // Whether it has seen something whose rules also concern instructions in other parts.
  bool needs_whole_module() const {
    const auto has = [this](Opcode opcode) { return opcodes_[static_cast<size_t>(opcode)]; };
    return has_buffers_ || has(Opcode::kSend) || has(Opcode::kRecv) ||
           (first_all_reduce_ != nullptr && first_all_reduce_->Get(attr::kConstrainLayout));
  }

  const InstructionSet& faulty() const { return faulty_; }
  const OpcodeFlags& opcodes() const { return opcodes_; }

 private:
  bool CheckShape(const Instruction& instruction) {
    if (instruction.shape().is_unbounded()) {
      faults_.Add(instruction, "has the shape {}, but a dynamic size needs a bound, such as <=8",
                  instruction.shape());
      return false;
    }
    return PlainlyHasItsShape(instruction) || memo_.Holds(instruction) || AskShapeRule(instruction);
  }

  [[gnu::noinline]] bool AskShapeRule(const Instruction& instruction) {
    std::optional<Diagnostic> fault = FindShapeFault(instruction);
    if (fault) {
      faults_.Add(*std::move(fault));
      return false;
    }
    memo_.NoteThatItHolds(instruction);
    return true;
  }

  void CheckByOpcode(const Instruction& instruction) {
    switch (instruction.opcode()) {
      case Opcode::kBitcast:
        return CheckBitcastLayouts(instruction);
      case Opcode::kCall:
        return CheckComposite(instruction, faults_);
      case Opcode::kFusion:
        CheckOperandAliases(instruction, faults_);
        CheckCalleeThreads(instruction, faults_);
        return CheckFusion(instruction, faults_);
      case Opcode::kConditional:
      case Opcode::kWhile:
        CheckCalleeThreads(instruction, faults_);
        return CheckCalleeShardings(instruction, faults_);
      case Opcode::kCustomCall:
        has_buffers_ |= MakesOrEndsBuffer(instruction);
        return CheckOperandAliases(instruction, faults_);
      case Opcode::kAsyncStart:
        CheckOperandAliases(instruction, faults_);
        return CheckWrappedComputation(instruction, faults_);
      case Opcode::kAsyncUpdate:
        return CheckContextAliases(instruction, faults_);
      case Opcode::kRecv:
      case Opcode::kSend:
        CheckChannel(instruction, host_channels_, faults_);
        return CheckTransferNeighbours(instruction, faults_);
      case Opcode::kCopyDone:
      case Opcode::kCopyStart:
      case Opcode::kRecvDone:
      case Opcode::kSendDone:
        return CheckTransferNeighbours(instruction, faults_);
      case Opcode::kAllReduceStart:
      case Opcode::kAllReduce:
        CheckConstrainLayout(instruction);
        return CheckReplicaGroups(instruction, faults_);
      case Opcode::kAllGatherStart:
      case Opcode::kAllGather:
      case Opcode::kAllToAll:
      case Opcode::kRaggedAllToAll:
      case Opcode::kReduceScatter:
        return CheckReplicaGroups(instruction, faults_);
      case Opcode::kCollectivePermuteStart:
      case Opcode::kCollectivePermute:
        return CheckSourceTargetPairs(instruction, faults_);
      default:
        return;
    }
  }

  // A bitcast is the one operation whose value depends on layouts.
  void CheckBitcastLayouts(const Instruction& bitcast) {
    for (const Shape shape : {bitcast.operand(0)->shape(), bitcast.shape()}) {
      if (!shape.is_array() || shape == shape.Plain() || HasValidOrder(shape)) continue;
      return faults_.Add(bitcast, "needs the layout of {} to list each dimension once",
                         ToString(shape));
    }
  }

  void CheckConstrainLayout(const Instruction& all_reduce) {
    if (first_all_reduce_ == nullptr) first_all_reduce_ = &all_reduce;
    if (all_reduce.Get(attr::kConstrainLayout) != first_all_reduce_->Get(attr::kConstrainLayout)) {
      faults_.Add(all_reduce, "and {} differ in constrain_layout, but all in a module must agree",
                  Cited{first_all_reduce_});
    }
  }

  const VerifyOptions& options_;
  Faults& faults_;
  InstructionSet faulty_;
  OpcodeFlags opcodes_ = {};
  ShapeMemo memo_;
  FittingShardings fitting_shardings_;
  HostChannels host_channels_;
  const Instruction* first_all_reduce_ = nullptr;
  bool has_buffers_ = false;  // In the current computation.
};

// A thread pays from this many instructions on, and takes them a piece at a time.
constexpr int64_t kInstructionsPerThread = 9000;
constexpr int64_t kInstructionsPerPiece = 1024;

// The module's opcodes, if several threads find that all its instructions are sound. Nothing if the
// module is small, faulty or of a kind that one thread has to see whole; so only one ever reports.
std::optional<OpcodeFlags> CheckInParallel(const Module& module, const VerifyOptions& options) {
  if (options.threads == 1) return std::nullopt;
  const int64_t most_threads = module.instruction_count() / kInstructionsPerThread;
  if (most_threads < 2) return std::nullopt;
  const int64_t threads = std::min<int64_t>(most_threads, ThreadLimit(options.threads));
  if (threads < 2) return std::nullopt;

  // The ids of all computations are counted through; `ends` says where those of each end.
  const std::vector<Computation*> computations = module.computations().ToVector();
  std::vector<int64_t> ends;
  ends.reserve(computations.size());
  int64_t total = 0;
  for (const Computation* computation : computations)
    ends.push_back(total += computation->id_bound());

  std::atomic<int64_t> next = 0;
  std::vector<std::optional<OpcodeFlags>> results(threads);
  ForEachInParallel(threads, options.threads, [&](size_t thread) {
    const InterningScope scope;
    Faults faults(/*limit=*/1);
    InstructionChecker checker(options, faults);
    for (int64_t begin = 0; (begin = next.fetch_add(kInstructionsPerPiece)) < total;) {
      const int64_t end = std::min(total, begin + kInstructionsPerPiece);
      for (size_t i = std::ranges::upper_bound(ends, begin) - ends.begin(); begin < end;
           begin = ends[i++]) {
        const int64_t first = ends[i] - computations[i]->id_bound();
        checker.CheckPart(*computations[i], begin - first, std::min(end, ends[i]) - first);
      }
      if (!faults.empty() || checker.needs_whole_module()) {
        next = total;
        return;
      }
    }
    results[thread] = checker.opcodes();
  });

  OpcodeFlags opcodes = {};
  for (const std::optional<OpcodeFlags>& result : results) {
    if (!result) return std::nullopt;
    std::ranges::transform(opcodes, *result, opcodes.begin(), std::logical_or());
  }
  return opcodes;
}

void CheckInstructions(const Module& module, const VerifyOptions& options, Faults& faults) {
  if (const std::optional<OpcodeFlags> opcodes = CheckInParallel(module, options)) {
    if (!faults.overflowed()) CheckAsyncChains(module, *opcodes, {}, faults);
    return;
  }
  InstructionChecker checker(options, faults);
  for (const Computation* computation : module.computations()) checker.CheckAll(*computation);
  if (!faults.overflowed()) CheckAsyncChains(module, checker.opcodes(), checker.faulty(), faults);
}

}  // namespace

absl::Status Verify(const Module& module, const VerifyOptions& options) {
  const InterningScope scope;
  Faults faults(options.max_errors);
  CheckSignatures(module, faults);
  if (faults.empty() && options.check_structure) CheckGraphs(module, faults);
  if (faults.empty()) {
    CheckHeader(module, faults);
    CheckInstructions(module, options, faults);
  }
  return faults.Finish(module.source());
}

}  // namespace hlo
