#include "lib/print/body_printer.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <vector>

#include "lib/ir/walk.h"
#include "lib/print/instruction_printer.h"
#include "lib/support/channel.h"

namespace hlo {
namespace {

constexpr size_t kInstructionsPerPart = 192;
constexpr size_t kFewestPartsForThread = 80;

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
  // Worked out by the first slice that needs it.
  struct SharedOrder {
    std::once_flag known;
    std::vector<Instruction*> instructions;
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
    SharedOrder& order = orders_.emplace_back();
    for (size_t first = 0; first < size; first += kInstructionsPerPart) {
      parts_.push_back({.computation = computation, .order = &order, .first_instruction = first});
    }
    parts_.back().is_last = true;
  }

  void PrintSlice(const Part& slice, InstructionPrinter& printer, Output& out) {
    const Computation& computation = *computations_[slice.computation];
    if (slice.first_instruction == 0) printer.PrintOpening(computation);
    std::call_once(slice.order->known,
                   [&] { slice.order->instructions = ExecutionOrder(computation); });
    // Only a faulty pass leaves an order whose length is not the count of instructions.
    InstructionSpan lines = slice.order->instructions;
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

struct PrintedPart {
  Output text;
  PrintSummary summary;
};

void Accumulate(PrintSummary& total, const PrintSummary& later) {
  if (total.elided_constants == 0) total.first_elided = later.first_elided;
  total.elided_constants += later.elided_constants;
}

void PrintEvenParts(Parts& parts, Channel<PrintedPart>& channel) {
  for (size_t i = 0; i < parts.size(); i += 2) {
    PrintedPart* printed = channel.BeginWrite();
    if (printed == nullptr) return;
    printed->text.Clear();
    printed->summary = parts.Print(i, printed->text);
    channel.EndWrite();
  }
}

}  // namespace

PrintSummary PrintBodies(const Module& module, const PrintOptions& options, Output& out,
                         absl::FunctionRef<void()> print_header) {
  Parts parts(module, options);
  Channel<PrintedPart> channel;
  SecondThread helper(channel);
  if (parts.size() >= kFewestPartsForThread && MayUseSecondThread(options.threads)) {
    helper.Start([&] { PrintEvenParts(parts, channel); });
  }
  print_header();

  PrintSummary summary;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i % 2 != 0 || !helper.is_started()) {
      Accumulate(summary, parts.Print(i, out));
    } else if (const PrintedPart* printed = channel.BeginRead()) {
      out << printed->text.text();
      Accumulate(summary, printed->summary);
      channel.EndRead();
    } else {
      break;  // The helper has failed.
    }
  }
  helper.Join();
  return summary;
}

}  // namespace hlo
