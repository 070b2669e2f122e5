#include "lib/print/body_printer.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/print/instruction_printer.h"
#include "lib/support/parallel_output.h"
#include "lib/support/threads.h"
#include "lib/types/literal_text.h"

namespace hlo {
namespace {

constexpr size_t kInstructionsPerPart = 192;
constexpr size_t kFewestPartsForThread = 4;

// The text of the computations, cut into parts that can be printed in any order and at the same
// time. A part is a run of short computations, or a slice of a long one.
class Parts {
 public:
  Parts(const Module& module, const PrintOptions& options)
      : options_(options), computations_(PrintOrder(module)) {
    std::erase_if(computations_, [&](const Computation* c) { return IsImplicit(*c, options); });
    size_t room = 0;  // In the last part.
    for (size_t i = 0; i < computations_.size(); ++i) {
      const size_t size = computations_[i]->instruction_count();
      if (size > kInstructionsPerPart) {
        AddSlices(i, size);
        room = 0;
      } else if (size < room) {
        ++parts_.back().computation_count;
        room -= size;
      } else {
        parts_.push_back({i});
        room = kInstructionsPerPart - size;
      }
    }
  }

  size_t size() const { return parts_.size(); }

  // Does ahead of time what all threads would otherwise have to wait for.
  void OrderLongest() {
    const auto is_shorter = [](const SharedOrder& a, const SharedOrder& b) {
      return a.computation().instruction_count() < b.computation().instruction_count();
    };
    if (!orders_.empty()) std::max_element(orders_.begin(), orders_.end(), is_shorter)->Get();
  }

  PrintSummary Print(size_t index, Output& out) {
    const Part& part = parts_[index];
    InstructionPrinter printer(options_, out);
    if (part.order != nullptr) {
      PrintSlice(part, printer, out);
    } else {
      for (size_t i = 0; i < part.computation_count; ++i) {
        printer.PrintComputation(*computations_[part.computation + i]);
        out << "\n\n";
      }
    }
    return printer.summary();
  }

 private:
  // Worked out by the first thread that needs it.
  class SharedOrder {
   public:
    explicit SharedOrder(const Computation& computation) : computation_(computation) {}

    const Computation& computation() const { return computation_; }
    InstructionSpan Get() {
      std::call_once(known_, [this] { instructions_ = ExecutionOrder(computation_); });
      return instructions_;
    }

   private:
    const Computation& computation_;
    std::once_flag known_;
    std::vector<Instruction*> instructions_;
  };

  struct Part {
    size_t computation;
    size_t computation_count = 1;
    // For a slice.
    SharedOrder* order = nullptr;
    size_t first_instruction = 0;
    bool is_last = false;
  };

  void AddSlices(size_t computation, size_t size) {
    SharedOrder& order = orders_.emplace_back(*computations_[computation]);
    for (size_t first = 0; first < size; first += kInstructionsPerPart) {
      parts_.push_back({.computation = computation, .order = &order, .first_instruction = first});
    }
    parts_.back().is_last = true;
  }

  void PrintSlice(const Part& slice, InstructionPrinter& printer, Output& out) {
    const Computation& computation = *computations_[slice.computation];
    if (slice.first_instruction == 0) printer.PrintOpening(computation);
    // Only a faulty pass leaves an order whose length is not the count of instructions.
    InstructionSpan lines = slice.order->Get();
    lines.remove_prefix(std::min(slice.first_instruction, lines.size()));
    printer.PrintLines(slice.is_last ? lines : lines.subspan(0, kInstructionsPerPart));
    if (!slice.is_last) return;
    printer.PrintClosing(computation);
    out << "\n\n";
  }

  const PrintOptions& options_;
  std::vector<Computation*> computations_;
  std::vector<Part> parts_;
  std::deque<SharedOrder> orders_;
};

int64_t ElementsInLargeArrays(const Literal& literal) {
  const int64_t own = literal.is_known() ? literal.shape().element_count() : 0;
  int64_t count = own >= kFewestElementsForThreads ? own : 0;
  for (const Literal& element : literal.elements()) count += ElementsInLargeArrays(element);
  return count;
}

// Weights are printed by all threads together. A part that waited its turn would hold their text.
bool HoldsWeights(const Module& module) {
  constexpr int64_t kFewestWeights = 1 << 20;
  int64_t count = 0;
  for (const Computation* computation : module.computations()) {
    for (const Instruction* constant : computation->InstructionsWith(Opcode::kConstant)) {
      count += ElementsInLargeArrays(constant->literal());
    }
  }
  return count >= kFewestWeights;
}

void Accumulate(PrintSummary& total, const PrintSummary& later) {
  if (total.elided_constants == 0) total.first_elided = later.first_elided;
  total.elided_constants += later.elided_constants;
}

}  // namespace

PrintSummary PrintBodies(const Module& module, const PrintOptions& options, Output& out,
                         absl::FunctionRef<void(Output&)> print_header) {
  Parts parts(module, options);
  int threads = static_cast<int>(std::max<size_t>(parts.size() / kFewestPartsForThread, 1));
  if (threads > 1) threads = std::min(threads, ThreadLimit(options.threads));
  if (threads > 1 && options.large_constants && HoldsWeights(module)) threads = 1;

  std::vector<PrintSummary> summaries(parts.size());
  PrintInParallel(
      1 + parts.size(), threads, out,
      [&](size_t index, Output& text) {
        if (index == 0) return print_header(text);
        summaries[index - 1] = parts.Print(index - 1, text);
      },
      [&] { parts.OrderLongest(); });
  PrintSummary summary;
  for (const PrintSummary& later : summaries) Accumulate(summary, later);
  return summary;
}

}  // namespace hlo
