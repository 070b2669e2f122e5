// For targets that store a small float type but cannot compute in it: one pass for each such type.

#include <string_view>
#include <vector>

#include "lib/types/float_format.h"
#include "passes/pass_info.h"
#include "passes/precision/widener.h"

namespace hlo {
namespace {

enum class WideFloat : uint8_t { kF32, kF64, kF16, kBF16 };

SpellingList Spellings(WideFloat /*type*/) {
  static constexpr std::string_view kSpellings[] = {"f32", "f64", "f16", "bf16"};
  return kSpellings;
}

struct FloatNormalizationOptions {
  ElementType wide() const { return *FindElementType(ToString(to)); }

  WideFloat to = WideFloat::kF32;
};

template <ElementType kNarrow>
PassResult RunFloatNormalization(Module& module, const PassContext& context,
                                 const FloatNormalizationOptions& options) {
  Editor editor(module, context);
  if (options.wide() != kNarrow) WidenType(editor, kNarrow, options.wide());
  return editor.Finish();
}

template <ElementType kNarrow>
PassInfo DescribeFor(std::string_view name, std::string_view summary) {
  return DescribePass<FloatNormalizationOptions>(
             name, summary, RunFloatNormalization<kNarrow>,
             {{"to", &FloatNormalizationOptions::to, "The type to compute in."}})
      .Keeping([](const PassContext& /*context*/, const FloatNormalizationOptions& options) {
        return ConversionIsLossless(kNarrow, options.wide()) ? Keeps::kValueUpToRounding
                                                             : Keeps::kValidity;
      });
}

}  // namespace

std::vector<PassInfo> DescribeFloatNormalizations() {
#define HLO_NORMALIZE(enumerator, spelling)                             \
  DescribeFor<ElementType::enumerator>("float-normalization-" spelling, \
                                       "Computes in a wider type than " spelling ".")
  return {HLO_NORMALIZE(kBF16, "bf16"),          HLO_NORMALIZE(kF16, "f16"),
          HLO_NORMALIZE(kF4E2M1FN, "f4e2m1fn"),  HLO_NORMALIZE(kF8E3M4, "f8e3m4"),
          HLO_NORMALIZE(kF8E4M3, "f8e4m3"),      HLO_NORMALIZE(kF8E4M3B11FNUZ, "f8e4m3b11fnuz"),
          HLO_NORMALIZE(kF8E4M3FN, "f8e4m3fn"),  HLO_NORMALIZE(kF8E4M3FNUZ, "f8e4m3fnuz"),
          HLO_NORMALIZE(kF8E5M2, "f8e5m2"),      HLO_NORMALIZE(kF8E5M2FNUZ, "f8e5m2fnuz"),
          HLO_NORMALIZE(kF8E8M0FNU, "f8e8m0fnu")};
#undef HLO_NORMALIZE
}

}  // namespace hlo
