// An Outline for Graphviz.

#include <algorithm>
#include <cmath>
#include <string>

#include "absl/strings/str_format.h"
#include "lib/inspect/amounts.h"
#include "lib/inspect/markup.h"
#include "lib/inspect/outline.h"

namespace hlo {
namespace {

// With the file's name alone.
std::string ShortLine(const Place& place) {
  SourceLine source = place.source();
  source.file.remove_prefix(source.file.find_last_of("/\\") + 1);
  return ToString(source);
}

void PrintOutlineBox(const Outline& outline, size_t index, double heat, Output& out) {
  const Outline::Box& box = outline.boxes[index];
  out << "  b" << index << " [label=\"" << DotText{box.title, 64};
  if (box.place.phase != Phase::kForward) out << " (" << NameOf(box.place.phase) << ')';
  out << "\\n"
      << box.instructions << (box.instructions == 1 ? " instruction, " : " instructions, ")
      << InBytes(box.cost.bytes);
  if (box.cost.flops > 0) {
    out << "\\n"
        << InThousands(box.cost.flops) << " FLOPs, "
        << AsShare(box.cost.flops, outline.total.flops);
  }
  if (box.cost.collective_bytes > 0) out << "\\ncollectives " << InBytes(box.cost.collective_bytes);
  out << "\\n"
      << DotText{box.place.file.empty() ? box.costliest : ShortLine(box.place)}
      << "\", tooltip=\"costliest: " << DotTooltip{StrCat(box.costliest, ' ', box.place.source())}
      << "\", fillcolor=\"" << absl::StrFormat("0.04 %.2f 1.00", 0.03 + 0.62 * heat) << "\"];\n";
}

}  // namespace

void PrintOutlineDot(const Outline& outline, Output& out) {
  const bool by_flops = outline.total.flops > 0;
  const auto amount = [&](const Outline::Box& box) {
    return by_flops ? box.cost.flops : box.cost.bytes;
  };
  double highest = 1;
  for (const Outline::Box& box : outline.boxes) highest = std::max(highest, amount(box));

  out << "digraph \"" << DotText{outline.module_name} << "\" {\n"
      << "graph [fontname=Helvetica, fontsize=12, labelloc=t, labeljust=l, nodesep=0.3, "
         "ranksep=0.35, newrank=true, label=\""
      << DotText{outline.module_name} << ": " << outline.instructions << " instructions, "
      << InThousands(outline.total.flops) << " FLOPs\\lFigures are " << InWords(outline.view)
      << ". Darker boxes have more " << (by_flops ? "FLOPs" : "bytes") << ".\\l\"];\n"
      << "node [fontname=Helvetica, fontsize=10, shape=box, style=\"filled,rounded\", "
         "color=\"#607d8b\"];\n"
      << "edge [arrowsize=0.7, color=\"#607d8b\"];\n";
  for (int32_t loop = -1; loop < std::ssize(outline.loops); ++loop) {
    if (loop >= 0) {
      const auto& [name, trips, place] = outline.loops[loop];
      out << "subgraph cluster_" << loop << " {\n  label=\"loop %" << DotText{name} << ", "
          << InFull(trips) << (trips == 1 ? " trip" : " trips") << "\\l"
          << DotText{ShortLine(place)}
          << "\\l\"; fontsize=10; style=\"filled,rounded\"; fillcolor=\"#eceff1\"; "
             "color=\"#b0bec5\";\n";
    }
    for (size_t i = 0; i < outline.boxes.size(); ++i) {
      if (outline.boxes[i].loop != loop) continue;
      PrintOutlineBox(outline, i, std::sqrt(amount(outline.boxes[i]) / highest), out);
    }
    if (loop >= 0) out << "}\n";
  }
  for (const Outline::Flow& flow : outline.flows) {
    out << 'b' << flow.from << " -> b" << flow.to << " [tooltip=\"" << InBytes(flow.bytes) << '"'
        << (flow.from > flow.to ? ", constraint=false" : "") << "];\n";
  }
  out << "}\n";
}

}  // namespace hlo
