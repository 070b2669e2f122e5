// No verifier checks the operands or the backend config of a custom call, so nothing is assumed.

#include "lib/inspect/library_flops.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "lib/inspect/flops.h"
#include "lib/memory/sizes.h"
#include "re2/re2.h"

namespace hlo {
namespace {

// The numbers that follow `key` in a backend config: one, or a list. The config is JSON, in which
// they may be quoted, or an MLIR dictionary.
std::vector<double> ConfigNumbers(std::string_view config, std::string_view key) {
  static const RE2 kValue(R"("?\s*[:=]\s*(\[[^\]]*\]|"?\d+))");
  static const RE2 kNumber(R"((\d+))");
  std::vector<double> numbers;
  const size_t at = config.find(key);
  if (at == config.npos) return numbers;
  re2::StringPiece rest(config.data() + at + key.size(), config.size() - at - key.size());
  re2::StringPiece value;
  if (!RE2::Consume(&rest, kValue, &value)) return numbers;
  for (double number = 0; RE2::FindAndConsume(&value, kNumber, &number);) numbers.push_back(number);
  return numbers;
}

std::string_view ConfigFrom(const Instruction& call, std::string_view key) {
  const std::string_view config = call.backend_config();
  return config.substr(std::min(config.find(key), config.size()));
}

double SizeOrZero(Shape shape, double dimension) {
  if (dimension < 0 || dimension >= static_cast<double>(shape.rank())) return 0;
  return static_cast<double>(
      std::max<int64_t>(shape.dimension(static_cast<int64_t>(dimension)), 0));
}

double LastSize(Shape shape) { return SizeOrZero(shape, static_cast<double>(shape.rank() - 1)); }

std::optional<double> MatmulFlops(const Instruction& call) {
  const Shape lhs = call.operand(0)->shape();
  if (ConfigFrom(call, "lhs_contracting_dimensions").empty()) return std::nullopt;
  double depth = 1;
  for (const double d : ConfigNumbers(call.backend_config(), "lhs_contracting_dimensions")) {
    depth = Capped(depth * SizeOrZero(lhs, d));
  }
  return 2 * ElementsOf(FirstArray(call.shape())) * depth;
}

// The window and the labels are those of the forward convolution, also for its two gradients.
std::optional<double> CudnnConvolutionFlops(const Instruction& call, std::string_view target) {
  if (!call.Has(attr::kDimLabels)) return std::nullopt;
  Shape output = FirstArray(call.shape());
  Shape kernel = call.operand(1)->shape();
  if (target.ends_with("BackwardInput")) output = call.operand(0)->shape();
  if (target.ends_with("BackwardFilter")) std::swap(output, kernel);
  const double features =
      SizeOrZero(kernel, static_cast<double>(call.Get(attr::kDimLabels).kernel_output_feature));
  if (features == 0) return std::nullopt;
  return std::round(2 * ElementsOf(output) * ElementsOf(kernel) / features);
}

// Forward, it is Q K^T and P V. Backward, it is Q K^T again, and both gradients of both.
double AttentionFlops(double scores, double key_size, double value_size, bool is_backward) {
  return 2 * scores * (is_backward ? 3 * key_size + 2 * value_size : key_size + value_size);
}

std::optional<double> CudnnAttentionFlops(const Instruction& call, std::string_view target) {
  const std::vector<double> sizes =
      ConfigNumbers(ConfigFrom(call, "intermediate_tensor_shape"), "\"dimensions");
  if (sizes.empty() || call.operand_count() < 3) return std::nullopt;
  double scores = 1;
  for (const double size : sizes) scores = Capped(scores * size);
  return AttentionFlops(scores, LastSize(call.operand(0)->shape()),
                        LastSize(call.operand(2)->shape()), target.ends_with("Backward"));
}

std::optional<double> TransformerEngineFlops(const Instruction& call, std::string_view target) {
  const auto setting = [&](std::string_view key) {
    const std::vector<double> numbers = ConfigNumbers(call.backend_config(), key);
    return numbers.empty() ? 0 : std::min(numbers[0], 0x1p62);
  };
  const double scores = setting("input_batch") * setting("attn_heads") * setting("q_max_seqlen") *
                        setting("kv_max_seqlen");
  if (scores == 0) return std::nullopt;
  const double key_size = LastSize(call.operand(0)->shape());
  const double value_size = setting("v_head_dim");
  return AttentionFlops(scores, key_size, value_size > 0 ? value_size : key_size,
                        target.starts_with("te_fused_attn_backward"));
}

// What the author of a Pallas kernel has declared.
std::optional<double> DeclaredFlops(const Instruction& call) {
  const std::string_view estimate = ConfigFrom(call, "\"cost_estimate\"");
  std::optional<double> sum;
  for (const std::string_view key : {"\"flops", "\"transcendentals"}) {
    for (const double amount : ConfigNumbers(estimate, key)) sum = sum.value_or(0) + amount;
  }
  return sum;
}

}  // namespace

std::optional<double> LibraryFlops(const Instruction& custom_call) {
  const std::string_view target = custom_call.Get(attr::kCustomCallTarget);
  if (target == "AllocateBuffer" || target == "CreateBuffer") return 0;
  if (custom_call.operand_count() >= 2) {
    if (target == "__cublas$gemm" || target.starts_with("__cublas$lt$matmul")) {
      return MatmulFlops(custom_call);
    }
    if (target.starts_with("__cudnn$conv")) return CudnnConvolutionFlops(custom_call, target);
    if (target.starts_with("__cudnn$fmha")) return CudnnAttentionFlops(custom_call, target);
    if (target.starts_with("te_fused_attn_")) return TransformerEngineFlops(custom_call, target);
  }
  return DeclaredFlops(custom_call);
}

}  // namespace hlo
