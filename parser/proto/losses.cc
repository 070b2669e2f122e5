#include "parser/proto/losses.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "lib/ir/proto_remains.h"
#include "lib/types/float_format.h"
#include "parser/proto/schema.h"

namespace hlo::proto {
namespace {

void AddHeaderLosses(const ModuleConfig& config, std::vector<std::string>& losses) {
  const auto allows_any = [](const std::vector<bool>& flags) {
    return std::find(flags.begin(), flags.end(), true) != flags.end();
  };
  if (config.replica_count != 1) losses.push_back(StrCat("replica_count=", config.replica_count));
  if (config.num_partitions != 1)
    losses.push_back(StrCat("num_partitions=", config.num_partitions));
  if (config.alias_passthrough_params) losses.emplace_back("alias_passthrough_params");
  if (allows_any(config.allow_spmd_sharding_propagation_to_parameters)) {
    losses.emplace_back("allow_spmd_sharding_propagation_to_parameters");
  }
  if (allows_any(config.allow_spmd_sharding_propagation_to_output)) {
    losses.emplace_back("allow_spmd_sharding_propagation_to_output");
  }
  if (!config.debug_attributes.empty()) losses.emplace_back("debug_attributes");
  if (!config.unknown_attributes.empty()) losses.emplace_back("the header's unknown attributes");
}

// Text format has one spelling for all NaNs of f32 and f64. Other floats are written as bytes.
bool HasUnusualNan(const Literal& literal) {
  if (literal.shape().is_tuple()) return std::ranges::any_of(literal.elements(), HasUnusualNan);
  const ElementType type = ComponentType(literal.shape().element_type());
  if (type != ElementType::kF32 && type != ElementType::kF64) return false;
  const uint64_t usual = EncodeFloat(type, std::numeric_limits<double>::quiet_NaN());
  for (size_t i = 0; i < literal.bytes().size() / ByteWidth(type); ++i) {
    const uint64_t bits = literal.GetBits(i);
    if (bits != usual && std::isnan(DecodeFloat(type, bits))) return true;
  }
  return false;
}

bool AnyInstruction(const Module& module, bool (*test)(const Instruction&)) {
  for (const Computation* computation : module.computations()) {
    for (const Instruction* instruction : computation->instructions()) {
      if (test(*instruction)) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> FindLosses(const Module& module, std::string_view written,
                                    bool in_text_format) {
  const ModuleConfig& config = module.config();
  std::vector<std::string> losses;
  if (config.proto_remains != nullptr) losses = config.proto_remains->find_unread();
  AddHeaderLosses(config, losses);
  if (AnyInstruction(module, [](const Instruction& x) {
        return x.Has(attr::kChannelId) && x.Get(attr::kChannelId) <= 0;
      })) {
    losses.emplace_back("each channel_id below 1");
  }
  if (!in_text_format) return losses;
  if (AnyInstruction(module, [](const Instruction& x) {
        return x.Is(Opcode::kConstant) && HasUnusualNan(x.literal());
      })) {
    losses.emplace_back("the signs and payloads of NaNs");
  }
  for (std::string& field : FindUnreadFields(written, /*names_needed=*/true)) {
    losses.push_back(std::move(field));
  }
  return losses;
}

}  // namespace hlo::proto
