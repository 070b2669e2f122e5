// Applies a reducer to many accumulators at once.

#include "lib/eval/accumulators.h"

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"

namespace hlo::eval {

Addresses AddressesOf(Values arrays, int64_t i) {
  Addresses addresses;
  for (const Literal& array : arrays) addresses.push_back(AddressOf(array, i));
  return addresses;
}

std::vector<Literal> AsArguments(Values arrays, const ScalarFunction& function, int64_t first) {
  std::vector<Literal> converted;
  for (const Literal& array : arrays) {
    converted.push_back(ConvertTo(array, function.parameter_type(first++)));
  }
  return converted;
}

double ArgumentBytes(Values arrays, const ScalarFunction& function, int64_t first) {
  double bytes = 0;
  for (const Literal& array : arrays) bytes += BytesAs(array, function.parameter_type(first++));
  return bytes;
}

Accumulators::Accumulators(ScalarFunction& reducer, std::vector<Literal> arrays)
    : reducer_(reducer), arrays_(std::move(arrays)), scratch_(arrays_.size()) {}

Accumulators Accumulators::FromArrays(ScalarFunction& reducer, Values arrays) {
  return {reducer, AsArguments(arrays, reducer)};
}

Accumulators Accumulators::FromScalars(ScalarFunction& reducer, Values scalars, IntSpan sizes) {
  std::vector<Literal> arrays = AsArguments(scalars, reducer);
  for (Literal& array : arrays) array = Filled(array, sizes);
  return {reducer, std::move(arrays)};
}

absl::Status Accumulators::FoldAll(const Addresses& inputs) {
  absl::InlinedVector<std::byte*, 4> values;
  for (Literal& array : arrays_) values.push_back(MutableAddressOf(array));
  return FoldInto(values, inputs, CountOf(arrays_[0]));
}

absl::Status Accumulators::Fold(const Box& box, int64_t shift, const Addresses& inputs) {
  absl::InlinedVector<std::byte*, 4> values;
  for (size_t i = 0; i < arrays_.size(); ++i) {
    values.push_back(box.Read(AddressOf(arrays_[i], shift), WidthOf(arrays_[i]), scratch_[i]));
  }
  HLO_RETURN_IF_ERROR(FoldInto(values, inputs, box.count()));
  for (size_t i = 0; i < arrays_.size(); ++i) {
    box.Write(values[i], WidthOf(arrays_[i]), MutableAddressOf(arrays_[i], shift));
  }
  return absl::OkStatus();
}

absl::Status Accumulators::FoldInto(absl::Span<std::byte* const> values, const Addresses& inputs,
                                    int64_t count) {
  Addresses arguments(values.begin(), values.end());
  for (const std::byte* input : inputs) arguments.push_back(input);
  return reducer_.Call(arguments, values, count);
}

}  // namespace hlo::eval
