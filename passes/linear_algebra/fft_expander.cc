// Lowers fft to dots with small Fourier matrices, by Cooley and Tukey's splitting. A length with a
// large prime factor becomes a convolution of a smooth length, after Bluestein.

#include <bit>
#include <numbers>

#include "lib/build/complex_parts.h"
#include "passes/expand/expander.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

constexpr int64_t kMaxRadix = 32;
// Keeps the squares of places within 64 bits.
constexpr int64_t kMaxFftLength = int64_t{1} << 30;

Parts OnBothParts(const Parts& z, absl::FunctionRef<Value(const Value&)> change) {
  return {change(z.re), change(z.im)};
}

Parts WithLastSize(const Parts& z, int64_t n) {
  return OnBothParts(z, [&](Value x) { return PadIn(x, 0, -1, {.high = n - x.size(-1)}); });
}

// Transforms along the last dimension, unscaled.
class FourierTransform {
 public:
  // `sign` is that of the exponent: -1 forwards.
  FourierTransform(ElementType type, int sign) : type_(type), sign_(sign) {}

  Parts operator()(const Parts& z) const {
    const int64_t n = z.re.size(-1);
    if (n <= 1) return z;
    if (n <= kMaxRadix) return ByMatrix(z);
    for (int64_t radix = kMaxRadix; radix > 1; --radix) {
      if (n % radix == 0) return BySplitting(z, radix);
    }
    return ByConvolution(z);
  }

 private:
  // e^(±2πi k / n), with k reduced exactly before it becomes an angle.
  Parts Turned(const Value& k, int64_t n) const {
    const Value angle = Convert(k, type_) * (sign_ * 2 * std::numbers::pi / static_cast<double>(n));
    return {Cos(angle), Sin(angle)};
  }

  Parts Twiddles(int64_t rows, int64_t columns, int64_t n) const {
    const auto place = [&](int64_t d) { return Iota(ElementType::kS32, {rows, columns}, d); };
    return Turned(place(0) * place(1) % n, n);
  }

  Parts ByMatrix(const Parts& z) const {
    const int64_t n = z.re.size(-1);
    const Parts matrix = Twiddles(n, n, n);
    const auto times = [&](const Value& x, const Value& m) {
      return Dot(x, m, {.lhs_contracting = {x.rank() - 1}, .rhs_contracting = {0}}, type_,
                 Attributes().With(attr::kOperandPrecision, PrecisionList(2, Precision::kHighest)));
    };
    return {times(z.re, matrix.re) - times(z.im, matrix.im),
            times(z.re, matrix.im) + times(z.im, matrix.re)};
  }

  Parts BySplitting(const Parts& z, int64_t radix) const {
    const int64_t n = z.re.size(-1);
    const Dimensions split = Concatenated(SizesWith(z.re, -1, radix), {n / radix});
    const Parts columns =
        ByMatrix(OnBothParts(z, [&](Value x) { return Transposed(Reshape(x, split)); }));
    const Parts rows =
        (*this)(FiniteProduct(OnBothParts(columns, Transposed), Twiddles(radix, n / radix, n)));
    return OnBothParts(rows, [&](Value x) { return Reshape(Transposed(x), z.re.sizes()); });
  }

  // 2jk = j² + k² - (k - j)².
  Parts ByConvolution(const Parts& z) const {
    const int64_t n = z.re.size(-1);
    const auto length = static_cast<int64_t>(std::bit_ceil<uint64_t>(2 * n));
    const auto chirp = [&](const Value& k) { return Turned(k * k % (2 * n), 2 * n); };
    const Value place = Iota(IndexTypeFor(length * length / 4), {length}, 0);
    const Parts weights = chirp(SliceIn(place, 0, {0, n}));
    const Parts around = chirp(Min(place, length - place));
    const Parts spectrum = FiniteProduct((*this)(WithLastSize(FiniteProduct(z, weights), length)),
                                         (*this)({around.re, -around.im}));
    const Parts sums = WithLastSize(FourierTransform(type_, -sign_)(spectrum), n);
    return OnBothParts(FiniteProduct(sums, weights), [&](Value x) { return x / length; });
  }

  ElementType type_;
  int sign_;
};

// The spectrum of a real signal of length `n`, from its first half.
Parts Mirrored(const Parts& half, int64_t n) {
  const auto whole = [&](const Value& x, const Value& image) {
    if (n <= 2) return x;
    return Concatenate({x, Reverse(SliceIn(image, -1, {1, (n + 1) / 2}), {x.rank() - 1})}, -1);
  };
  return {whole(half.re, half.re), whole(half.im, -half.im)};
}

Value ExpandFft(const Instruction& fft) {
  const Value x = fft.operand(0);
  const IntList& lengths = fft.Get(attr::kFftLength);
  const FftType kind = fft.Get(attr::kFftType);
  if (x.shape().element_count() == 0 || fft.shape().element_count() == 0) {
    return Splat(fft.shape(), 0);
  }
  const Value real_side = kind == FftType::kIrfft ? Splat(fft.shape(), 0) : x;
  if (real_side.sizes().last(lengths.size()) != IntSpan(lengths)) {
    return Unsupported("its lengths are not the sizes of its array");
  }
  if (Largest(lengths) > kMaxFftLength) return Unsupported("it is too long");

  const bool is_forward = kind == FftType::kFft || kind == FftType::kRfft;
  const FourierTransform transform(ComponentType(x.type()), is_forward ? -1 : 1);
  Parts z = Parts::Of(x);
  for (int64_t d = x.rank() - std::ssize(lengths); d < x.rank(); ++d) {
    if (kind == FftType::kIrfft && d == x.rank() - 1) z = Mirrored(z, lengths.back());
    z = transform(OnBothParts(z, [&](Value part) { return MoveDim(part, d, -1); }));
    z = OnBothParts(z, [&](Value part) { return MoveDim(part, -1, d); });
  }
  if (!is_forward) z = OnBothParts(z, [&](Value part) { return part / Product(lengths); });
  z = WithLastSize(z, fft.shape().dimensions().back());
  return kind == FftType::kIrfft ? z.re : Complex(z.re, z.im);
}

PassResult RunFftExpander(Module& module, const PassContext& context) {
  return Lower(module, context, {Opcode::kFft}, ExpandFft);
}

}  // namespace

// Which results of an infinite input are NaN depends on the order of the sums.
PassInfo DescribeFftExpander() {
  return DescribePass("fft-expander", "Lowers fft to dots with small Fourier matrices.",
                      RunFftExpander)
      .Keeping(Keeps::kOrdinaryValue);
}

}  // namespace hlo
