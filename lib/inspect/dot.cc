#include "lib/inspect/dot.h"

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "lib/analysis/source_map.h"
#include "lib/inspect/markup.h"
#include "lib/inspect/outline.h"
#include "lib/ir/walk.h"
#include "lib/types/literal_text.h"
#include "lib/verify/verifier.h"

namespace hlo {
namespace {

constexpr int64_t kMaxDrawnElements = 8;
constexpr int64_t kMaxDrawnShapeNodes = 5;

// Names are unique only in a valid module.
struct DotNode {
  const Instruction* instruction;
};

void Print(DotNode node, Output& out) {
  out << 'n' << node.instruction->parent()->id() << '_' << node.instruction->id();
}

bool CallsWithArrays(Opcode opcode) {
  return opcode == Opcode::kCall || opcode == Opcode::kWhile || opcode == Opcode::kConditional ||
         opcode == Opcode::kFusion || opcode == Opcode::kAsyncStart ||
         opcode == Opcode::kCustomCall || opcode == Opcode::kUnknown;
}

std::string_view FillColor(Opcode opcode) {
  if (IsCollective(opcode)) return "#e1bee7";
  if (CallsWithArrays(opcode)) return "#c8e6c9";
  switch (opcode) {
    case Opcode::kParameter:
      return "#ffe0b2";
    case Opcode::kConstant:
    case Opcode::kIota:
      return "#fff9c4";
    case Opcode::kConvolution:
    case Opcode::kDot:
    case Opcode::kRaggedDot:
    case Opcode::kScaledDot:
      return "#ffcdd2";
    default:
      return IsElementwise(opcode) ? "#d6eafc" : "#eceff1";
  }
}

// Whether it is drawn in the place of its fusion.
bool IsDrawnInPlace(const Computation& computation) {
  return computation.is_fused() && computation.call_sites().size() == 1 && !computation.is_entry();
}

bool IsDrawnAsCluster(const Instruction& instruction) {
  return instruction.Is(Opcode::kFusion) && IsDrawnInPlace(*instruction.callee());
}

// One operation on its parameters, in order, that is applied to single elements.
bool IsOneOperationReducer(const Computation& computation) {
  const absl::Span<const CallSite> sites = computation.call_sites();
  return !sites.empty() && !computation.is_entry() &&
         computation.instruction_count() == computation.parameter_count() + 1 &&
         computation.root()->operands() == computation.parameters() &&
         computation.root()->callees().empty() &&
         computation.root()->attributes().entries().empty() &&
         std::none_of(sites.begin(), sites.end(),
                      [](CallSite site) { return CallsWithArrays(site.instruction->opcode()); });
}

std::string_view CalleeRole(const Instruction& caller, size_t slot) {
  for (const Field& field : Info(caller.opcode()).fields) {
    if (field.kind == Field::Kind::kCallee && field.slot == slot) return field.name;
  }
  return "calls";
}

class DotPrinter {
 public:
  DotPrinter(const Module& module, Output& out)
      : module_(module), out_(out), sources_(module), results_(module.id_bound()) {}

  void Run() {
    const std::vector<Computation*> order = CalleesFirstOrder(module_);
    for (const Computation* computation : order) {
      if (!IsOneOperationReducer(*computation)) {
        results_[computation->id()] = NodeOf(*computation->root()).instruction;
      }
    }
    out_ << "digraph \"" << DotText{module_.name()}
         << "\" {\n"
         // Without newrank, edges between clusters may point upwards.
         << "graph [fontname=Helvetica, fontsize=11, labeljust=l, nodesep=0.25, ranksep=0.3, "
            "newrank=true];\n"
         << "node [fontname=Helvetica, fontsize=10, shape=box, style=\"filled,rounded\", "
            "color=\"#607d8b\"];\n"
         << "edge [fontname=Helvetica, fontsize=8, arrowsize=0.7, color=\"#607d8b\"];\n";
    for (const Computation* computation : order) {
      if (IsDrawn(*computation) && !IsDrawnInPlace(*computation)) PrintClusters(*computation);
    }
    // Graphviz puts a node in any cluster that names it, so all edges stand outside.
    for (const Computation* computation : order) {
      if (!IsDrawn(*computation)) continue;
      // Heavy edges are kept short, and so keep a fusion compact.
      out_ << "edge [weight=" << (IsDrawnInPlace(*computation) ? 8 : 1) << "];\n";
      for (const Instruction* instruction : computation->instructions()) PrintEdges(*instruction);
    }
    out_ << "}\n";
  }

 private:
  bool IsDrawn(const Computation& computation) const {
    return results_[computation.id()] != nullptr;
  }

  DotNode NodeOf(const Instruction& instruction) const {
    return {IsDrawnAsCluster(instruction) ? results_[instruction.callee()->id()] : &instruction};
  }

  void PrintClusters(const Computation& outermost) {
    std::vector<const Computation*> pending = {&outermost};  // Null closes a cluster.
    while (!pending.empty()) {
      const Computation* computation = pending.back();
      pending.pop_back();
      if (computation == nullptr) {
        out_ << "}\n";
        continue;
      }
      OpenCluster(*computation);
      pending.push_back(nullptr);
      for (const Instruction* instruction : computation->instructions()) {
        if (IsDrawnAsCluster(*instruction)) {
          pending.push_back(instruction->callee());
        } else {
          PrintNode(*instruction);
        }
      }
    }
  }

  void OpenCluster(const Computation& computation) {
    out_ << "subgraph cluster_" << computation.id() << " {\n  label=\"";
    if (IsDrawnInPlace(computation)) {
      const Instruction& fusion = *computation.fusion();
      out_ << '%' << DotText{fusion.name()} << "\\lfusion " << fusion.Get(attr::kFusionKind)
           << "\\l\"; style=\"filled,rounded\"; fillcolor=\"#f1f8e9\"; color=\"#7cb342\";\n";
    } else {
      out_ << (computation.is_entry() ? "ENTRY %" : "%") << DotText{computation.name()}
           << "\"; style=rounded; color=\"#b0bec5\";\n";
    }
  }

  void PrintNode(const Instruction& instruction) {
    out_ << "  " << DotNode{&instruction} << " [label=\"%" << DotText{instruction.name()};
    PrintOperation(instruction);
    EndLabelLine();
    PrintAttributes(instruction);
    if (instruction.shape().node_count() > kMaxDrawnShapeNodes) {
      line_ << "tuple of " << instruction.shape().tuple_size();
    } else {
      instruction.shape().PrintWithoutLayout(line_);
    }
    EndLabelLine();
    out_ << "\", fillcolor=\"" << FillColor(instruction.opcode()) << '"';
    if (instruction.is_root()) out_ << ", penwidth=2";
    if (const std::string_view op_name = instruction.op_name(); !op_name.empty()) {
      const SourceLine source = sources_.Of(instruction).source;
      out_ << ", tooltip=\"" << DotTooltip{op_name} << (source.known() ? "\\n" : "")
           << DotTooltip{ToString(source)} << '"';
    }
    out_ << "];\n";
  }

  void PrintOperation(const Instruction& instruction) {
    if (instruction.Is(Opcode::kUnknown)) {
      line_ << instruction.annotations().unknown->opcode;
      return;
    }
    line_ << instruction.opcode();
    if (instruction.Is(Opcode::kParameter)) line_ << '(' << instruction.parameter_number() << ')';
    if (instruction.Is(Opcode::kConstant) && instruction.shape().is_array() &&
        instruction.shape().element_count() > 0 &&
        instruction.shape().element_count() <= kMaxDrawnElements) {
      line_ << '(';
      PrintConstant(instruction.literal(), line_);
      line_ << ')';
    }
  }

  void PrintAttributes(const Instruction& instruction) {
    for (const Field& field : Info(instruction.opcode()).fields) {
      if (field.kind != Field::Kind::kAttribute || field.printed == Field::Printed::kNever) {
        continue;
      }
      if (!field.required && instruction.attributes().Find(field.id) == nullptr) continue;
      line_ << field.name << '=';
      instruction.attributes().PrintValue(field.id, line_);
      EndLabelLine();
    }
    for (size_t slot = 0; slot < instruction.callees().size(); ++slot) {
      const Computation& callee = *instruction.callee(slot);
      if (IsDrawn(callee)) continue;
      line_ << CalleeRole(instruction, slot) << '=' << callee.root()->opcode();
      EndLabelLine();
    }
  }

  void EndLabelLine() {
    out_ << "\\n" << DotText{line_.text()};
    line_.Clear();
  }

  void PrintEdges(const Instruction& instruction) {
    if (IsDrawnAsCluster(instruction)) {
      const InstructionSpan parameters = instruction.callee()->parameters();
      for (size_t i = 0; i < std::min(parameters.size(), instruction.operands().size()); ++i) {
        out_ << NodeOf(*instruction.operand(i)) << " -> " << DotNode{parameters[i]} << ";\n";
      }
    } else {
      PrintOperandEdges(instruction);
      PrintCallEdges(instruction);
    }
    for (const Instruction* predecessor : instruction.control_predecessors()) {
      out_ << NodeOf(*predecessor) << " -> " << NodeOf(instruction) << " [style=dotted];\n";
    }
  }

  void PrintOperandEdges(const Instruction& user) {
    const bool order_matters = user.operand_count() > 1 && !IsCommutative(user.opcode());
    for (int64_t i = 0; i < user.operand_count(); ++i) {
      out_ << NodeOf(*user.operand(i)) << " -> " << DotNode{&user};
      if (order_matters) out_ << " [label=\" " << i << "\"]";
      out_ << ";\n";
    }
  }

  void PrintCallEdges(const Instruction& caller) {
    for (size_t slot = 0; slot < caller.callees().size(); ++slot) {
      const Computation& callee = *caller.callee(slot);
      if (!IsDrawn(callee)) continue;
      out_ << DotNode{results_[callee.id()]} << " -> " << DotNode{&caller}
           << " [style=dashed, label=\" ";
      if (caller.Is(Opcode::kConditional) &&
          caller.operand(0)->element_type() != ElementType::kPred) {
        out_ << "branch " << slot;
      } else {
        out_ << CalleeRole(caller, slot);
      }
      out_ << "\"];\n";
    }
  }

  const Module& module_;
  Output& out_;
  SourceMap sources_;
  Output line_;
  // By computation id: the node of its result, or null if it is not drawn.
  std::vector<const Instruction*> results_;
};

}  // namespace

void PrintDot(const Module& module, Output& out, const DotOptions& options) {
  if (module.instruction_count() > options.fold_above &&
      Verify(module, {.max_errors = 1, .check_structure = false, .check_shardings = false}).ok()) {
    return PrintOutlineDot(OutlineOf(module), out);
  }
  DotPrinter(module, out).Run();
}

}  // namespace hlo
