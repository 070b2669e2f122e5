// Builds a module without any text, inlines its calls in two ways, edits it, and prints it.

#include <iostream>
#include <string>

#include "lib/print/printer.h"
#include "lib/rewrite/builder.h"
#include "lib/rewrite/inline.h"
#include "lib/rewrite/rewriter.h"
#include "lib/verify/verifier.h"
#include "passes/calls/call_inliner.h"

namespace {

using hlo::Instruction;
using hlo::Opcode;

// square(square(x)), for an f32[4].
absl::Status BuildFourthPower(hlo::Module& module) {
  const hlo::Shape shape = hlo::Shape::Array(hlo::ElementType::kF32, {4});

  hlo::Computation* square = module.NewComputation("square");
  hlo::Builder callee(*square);
  Instruction* v = callee.Parameter(0, shape, "v");
  square->set_root(callee.Binary(Opcode::kMultiply, v, v));
  HLO_RETURN_IF_ERROR(callee.status());
  module.AddComputation(square);

  hlo::Computation* entry = module.NewComputation("main");
  hlo::Builder caller(*entry);
  Instruction* x = caller.Parameter(0, shape, "x");
  x = caller.Add({.opcode = Opcode::kCall, .operands = {x}, .callees = {square}});
  entry->set_root(caller.Add({.opcode = Opcode::kCall, .operands = {x}, .callees = {square}}));
  HLO_RETURN_IF_ERROR(caller.status());
  module.set_entry(module.AddComputation(entry));
  return hlo::Verify(module);
}

absl::Status InlineRoot(hlo::Module& module) {
  Instruction& call = *module.entry()->root();
  if (!hlo::MayInline(call)) return absl::OkStatus();
  const Instruction* result = call.callee()->root();
  HLO_ASSIGN_OR_RETURN(const hlo::InlinedInstructions copies, hlo::InlineCall(call));
  std::cout << "// " << result->name() << " became " << copies.at(result)->name() << '\n';
  module.Compact();
  return absl::OkStatus();
}

absl::Status InlineLeaves(hlo::Module& module) {
  const auto calls_leaf = [](const hlo::CallGraph& graph, const Instruction& call) {
    return graph.CalleesOf(*call.callee()).empty();
  };
  HLO_RETURN_IF_ERROR(hlo::RunCallInliner(module, {}, {.should_inline = calls_leaf}).status());
  module.Compact();
  return absl::OkStatus();
}

// Writes the last x * x as x to the power of 2.
absl::Status RewriteRoot(hlo::Module& module) {
  hlo::SideEffects effects;
  hlo::Rewriter b(*module.entry(), effects);
  Instruction* square = module.entry()->root();
  b.BuildFor(square);
  Instruction* two = b.Splat(square->shape(), 2);
  Instruction* power = b.Binary(Opcode::kPower, square->operand(0), two);
  HLO_RETURN_IF_ERROR(b.status());
  if (!b.Replace(square, power)) b.DiscardUnused();
  module.Compact();
  return hlo::Verify(module);
}

}  // namespace

int main() {
  hlo::Module module("fourth_power");
  for (const auto step : {BuildFourthPower, InlineRoot, InlineLeaves, RewriteRoot}) {
    if (const absl::Status status = step(module); !status.ok()) {
      std::cerr << status.message() << '\n';
      return 1;
    }
  }
  std::cout << hlo::ToString(module);
}
