// The text form of a Sharding.

#include <string>
#include <string_view>
#include <vector>

#include "lib/types/sharding.h"

namespace hlo {
namespace {

void PrintMetadataList(const std::vector<std::string>& entries, Output& out) {
  out << '{';
  PrintJoined(entries, ", ", out, [&](const std::string& fields) { out << '{' << fields << '}'; });
  out << '}';
}

void PrintTiling(const Sharding& sharding, Output& out) {
  out << "devices=[";
  PrintJoined(sharding.tiles, ",", out);
  out << (sharding.devices.is_iota() ? "]<=" : "]") << sharding.devices;
  const std::vector<Sharding::Kind>& subgroups = sharding.subgroups;
  if (subgroups.size() == 1 && subgroups[0] == Sharding::Kind::kReplicated) {
    out << " last_tile_dim_replicate";
  } else if (!subgroups.empty()) {
    out << " last_tile_dims={";
    PrintJoined(subgroups, ", ", out, [&](Sharding::Kind kind) { out << NameOf(kind); });
    out << '}';
  }
}

// A sum goes without saying.
std::string_view WordFor(Sharding::Reduction reduction) {
  return reduction == Sharding::Reduction::kSum ? "" : NameOf(reduction);
}

void PrintReduction(Sharding::Reduction reduction, Output& out) {
  if (reduction != Sharding::Reduction::kSum) out << '=' << NameOf(reduction);
}

void PrintUnnamedSharding(const Sharding& sharding, Output& out) {
  if (sharding.kind == Sharding::Kind::kTiled) {
    PrintTiling(sharding, out);
  } else {
    out << NameOf(sharding.kind);
    PrintReduction(sharding.reduction, out);
    if (sharding.kind == Sharding::Kind::kMaximal) out << " device=" << sharding.device;
  }
  if (sharding.shard_group) {
    out << (sharding.shard_group->like ? " shard_like " : " shard_as ") << sharding.shard_group->id;
  }
  if (sharding.metadata.size() == 1) {
    out << " metadata={" << sharding.metadata[0] << '}';
  } else if (!sharding.metadata.empty()) {
    out << " metadata=";
    PrintMetadataList(sharding.metadata, out);
  }
}

void PrintAxisList(const std::vector<AxisRef>& axes, const Mesh& mesh, Output& out) {
  PrintJoined(axes, ", ", out, [&](const AxisRef& axis) { PrintAxis(axis, mesh, out); });
}

void PrintKeyedAxes(std::string_view key, const std::vector<AxisRef>& axes, const Mesh& mesh,
                    Output& out) {
  if (axes.empty()) return;
  out << ", " << key << '{';
  PrintAxisList(axes, mesh, out);
  out << '}';
}

// The word that stands for all the parts of a named sharding, or "".
std::string_view ShortFormOf(const Sharding::Named& named) {
  if (!named.dimensions.empty()) return "";
  const auto names_all_axes = [&](const std::vector<AxisRef>& axes) {
    int64_t devices = 1;
    for (const AxisRef& axis : axes) devices *= axis.size;
    return !axes.empty() && devices == named.mesh.device_count();
  };
  if (names_all_axes(named.unreduced)) return "unreduced";
  if (names_all_axes(named.manual)) return "manual";
  return named.replicated.empty() && named.unreduced.empty() && named.manual.empty() ? "replicated"
                                                                                     : "";
}

void PrintNamedParts(const Sharding::Named& named, Sharding::Reduction reduction, Output& out) {
  if (const std::string_view word = ShortFormOf(named); !word.empty()) {
    out << ", " << word;
    PrintReduction(reduction, out);
    return;
  }
  out << ", [";
  PrintJoined(named.dimensions, ", ", out, [&](const Sharding::NamedDimension& dimension) {
    out << '{';
    PrintAxisList(dimension.axes, named.mesh, out);
    if (dimension.open) out << (dimension.axes.empty() ? "?" : ", ?");
    out << '}';
  });
  out << ']';
  PrintKeyedAxes("replicated=", named.replicated, named.mesh, out);
  PrintKeyedAxes(StrCat("unreduced=", WordFor(reduction)), named.unreduced, named.mesh, out);
  PrintKeyedAxes("manual=", named.manual, named.mesh, out);
}

void PrintNamedSharding(const Sharding& sharding, Output& out) {
  out << sharding.named.mesh;
  if (!sharding.named.mesh.maximal_device) PrintNamedParts(sharding.named, sharding.reduction, out);
  if (sharding.metadata.empty()) return;
  out << ", metadata=";
  PrintMetadataList(sharding.metadata, out);
}

}  // namespace

std::string_view NameOf(Sharding::Kind kind) {
  constexpr std::string_view kNames[] = {"replicated", "maximal", "manual", "unknown",
                                         "unreduced",  "tiled",   "named",  "tuple"};
  return kNames[static_cast<int>(kind)];
}

std::string_view NameOf(Sharding::Reduction reduction) {
  constexpr std::string_view kNames[] = {"sum", "max", "min"};
  return kNames[static_cast<int>(reduction)];
}

void Print(const Sharding& sharding, Output& out) {
  out << '{';
  if (sharding.is_tuple()) {
    for (size_t i = 0; i < sharding.leaves.size(); ++i) {
      PrintIndexedSeparator(i, out);
      out << sharding.leaves[i];
    }
  } else if (sharding.kind == Sharding::Kind::kNamed) {
    PrintNamedSharding(sharding, out);
  } else {
    PrintUnnamedSharding(sharding, out);
  }
  out << '}';
}

}  // namespace hlo
