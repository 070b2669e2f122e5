// A .npy file is a magic string, a version, the length of a header, the header as a Python
// dictionary, and the elements.

#include "lib/eval/npy.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <optional>

#include "lib/eval/arrays.h"
#include "lib/eval/convert.h"
#include "lib/eval/evaluator.h"
#include "lib/support/limits.h"
#include "lib/types/float_format.h"

namespace hlo {
namespace {

constexpr std::string_view kNpyMagic = "\x93NUMPY";

struct NpyFile {
  std::string_view dtype;  // Such as `<f4`.
  bool fortran_order = false;
  Dimensions sizes;
  std::string_view data;
};

ElementType NumpyType(ElementType type) {
  if (IsInteger(type) && BitWidth(type) < 8) {
    return IsSigned(type) ? ElementType::kS8 : ElementType::kU8;
  }
  return IsFloat(type) && type != ElementType::kF16 ? eval::ComputeType(type) : type;
}

// Without the byte order.
std::string DtypeOf(ElementType type) {
  const char kind = IsSigned(type)     ? 'i'
                    : IsUnsigned(type) ? 'u'
                    : IsFloat(type)    ? 'f'
                    : IsComplex(type)  ? 'c'
                                       : 'b';
  return StrCat(kind, ByteWidth(type));
}

void SkipAnyOf(std::string_view& text, std::string_view characters) {
  text.remove_prefix(std::min(text.find_first_not_of(characters), text.size()));
}

// What follows `'key':` in the header; empty if it has no such key.
std::string_view HeaderValue(std::string_view header, std::string_view key) {
  const size_t found = header.find(key);
  if (found == std::string_view::npos) return {};
  header.remove_prefix(found + key.size());
  SkipAnyOf(header, "'\": ");
  return header;
}

std::optional<Dimensions> ParseNpySizes(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  text.remove_prefix(1);
  Dimensions sizes;
  for (SkipAnyOf(text, " "); !text.starts_with(')'); SkipAnyOf(text, ", ")) {
    int64_t size = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
    if (error != std::errc() || size < 0 || sizes.size() == kMaxRank) return std::nullopt;
    sizes.push_back(size);
    text.remove_prefix(end - text.data());
  }
  return sizes;
}

absl::StatusOr<NpyFile> SplitNpy(std::string_view contents) {
  if (contents.starts_with("PK"))
    return Error("this is a .npz archive, so its name must end in .npz");
  if (!contents.starts_with(kNpyMagic) || contents.size() < 12) return Error("not a .npy file");
  const int version = static_cast<uint8_t>(contents[kNpyMagic.size()]);
  if (version < 1 || version > 3) return Error("unknown .npy version ", version);
  contents.remove_prefix(kNpyMagic.size() + 2);
  const size_t length_bytes = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, contents.data(), length_bytes);
  contents.remove_prefix(length_bytes);
  if (length > contents.size()) return Error("the file ends within its header");

  const std::string_view header = contents.substr(0, length);
  const std::string_view dtype = HeaderValue(header, "descr");
  const std::string_view order = HeaderValue(header, "fortran_order");
  const std::optional<Dimensions> sizes = ParseNpySizes(HeaderValue(header, "shape"));
  if (dtype.find_first_of("<>|=") != 0 || order.empty() || !sizes) {
    return Error("the header does not describe a plain array");
  }
  return NpyFile{dtype.substr(0, dtype.find_first_of("'\"")), order.starts_with("True"), *sizes,
                 contents.substr(length)};
}

bool FitsBounds(IntSpan sizes, Shape shape) {
  if (sizes.size() != shape.dimensions().size()) return false;
  for (size_t d = 0; d < sizes.size(); ++d) {
    const int64_t bound = shape.dimension(d);
    if (shape.is_dynamic_dimension(d) ? sizes[d] > bound : sizes[d] != bound) return false;
  }
  return true;
}

// The type in which the file holds elements of type `wanted`.
absl::StatusOr<ElementType> StoredType(std::string_view dtype, ElementType wanted) {
  const ElementType usual = NumpyType(wanted);
  if (dtype.substr(1) == DtypeOf(usual)) return usual;
  if (usual != wanted && dtype.substr(1) == StrCat('V', ByteWidth(wanted))) return wanted;
  // The one narrow type that ml_dtypes does not save as a void type.
  if (wanted == ElementType::kF8E5M2 && dtype.substr(1) == "f1") return wanted;
  return Error("the file holds elements of type ", Quoted{dtype}, ", but ", wanted, " needs \"<",
               DtypeOf(usual), '"');
}

void SwapByteOrder(Literal& array) {
  const size_t width = ByteWidth(ComponentType(eval::TypeOf(array)));
  const absl::Span<std::byte> bytes = array.mutable_bytes();
  for (std::byte* number = bytes.begin(); number != bytes.end(); number += width) {
    std::reverse(number, number + width);
  }
}

absl::StatusOr<Literal> ReadNpyElements(const NpyFile& file, ElementType type) {
  Dimensions order = OtherDimensions(file.sizes.size(), {});
  if (file.fortran_order) std::reverse(order.begin(), order.end());
  const Shape stored = Shape::Array(type, Pick(file.sizes, order));
  if (file.data.size() != static_cast<size_t>(ByteSize(stored))) {
    return Error("the file has ", file.data.size(), " bytes of data, but its header promises ",
                 ByteSize(stored));
  }
  Literal array = Literal::Zeros(stored);
  std::memcpy(eval::MutableAddressOf(array), file.data.data(), file.data.size());
  if (file.dtype.starts_with('>')) SwapByteOrder(array);
  eval::DropSpareBits(array);
  return eval::Transposed(array, order);
}

// Whether `narrow`, which is `wide` converted to a type that NumPy lacks, has only rounded it.
bool KeepsElement(const Literal& wide, const Literal& narrow, int64_t i) {
  const ElementType type = eval::TypeOf(narrow);
  if (!IsFloat(type)) return wide.GetInt(i) == narrow.GetInt(i);
  const double given = wide.GetDouble(i);
  const double kept = narrow.GetDouble(i);
  if (std::isnan(given)) return std::isnan(kept);
  const bool saturates = FormatOf(type).specials == FloatFormat::Specials::kNone;
  if (saturates && std::abs(given) > LargestFinite(type)) return false;
  return std::isinf(given) ? kept == given : std::isfinite(kept);
}

absl::StatusOr<Literal> NarrowedTo(const Literal& wide, ElementType type) {
  if (eval::TypeOf(wide) == type) return wide;
  Literal narrow = eval::ConvertTo(wide, type);
  for (int64_t i = 0; i < eval::CountOf(wide); ++i) {
    if (KeepsElement(wide, narrow, i)) continue;
    return Error("element ", i, " is ", wide.GetDouble(i), ", which is out of range for ", type);
  }
  return narrow;
}

}  // namespace

std::string EncodeNpy(const Literal& array) {
  const Literal live =
      eval::ConvertTo(eval::Resized(array, array.dynamic_sizes()), NumpyType(eval::TypeOf(array)));
  const IntSpan sizes = eval::SizesOf(live);
  std::string header = StrCat("{'descr': '", eval::WidthOf(live) == 1 ? '|' : '<',
                              DtypeOf(eval::TypeOf(live)), "', 'fortran_order': False, 'shape': (",
                              StrJoin(sizes, ", "), sizes.size() == 1 ? "," : "", "), }");
  // With the 10 bytes before it and its newline, the header fills a multiple of 64 bytes.
  header.append(63 - (10 + header.size()) % 64, ' ').push_back('\n');
  std::string contents = StrCat(kNpyMagic, '\1', '\0', static_cast<char>(header.size() % 256),
                                static_cast<char>(header.size() / 256), header);
  contents.append(reinterpret_cast<const char*>(live.bytes().data()), live.bytes().size());
  return contents;
}

absl::StatusOr<Literal> DecodeNpy(std::string_view contents, Shape shape) {
  if (!shape.is_array()) {
    return Error("a .npy file cannot hold a ", shape.ToStringWithoutLayout());
  }
  HLO_ASSIGN_OR_RETURN(const NpyFile file, SplitNpy(contents));
  if (!FitsBounds(file.sizes, shape)) {
    return Error("the file holds an array of sizes [", StrJoin(file.sizes, ","), "], but ",
                 shape.ToStringWithoutLayout(), " is needed");
  }
  HLO_ASSIGN_OR_RETURN(const ElementType type, StoredType(file.dtype, shape.element_type()));
  HLO_ASSIGN_OR_RETURN(const Literal live, ReadNpyElements(file, type));
  HLO_ASSIGN_OR_RETURN(const Literal narrow, NarrowedTo(live, shape.element_type()));
  Literal value = eval::Resized(narrow, shape.dimensions()).WithShape(shape);
  if (shape.is_dynamic()) value.set_dynamic_sizes(file.sizes);
  return value;
}

absl::StatusOr<Literal> ReadNpy(
    Shape shape, absl::FunctionRef<absl::StatusOr<size_t>(absl::Span<char> block)> read) {
  // Even a file of the wrong type has at most 16 bytes for each of ours.
  const double longest = 16.0 * static_cast<double>(ByteSize(shape)) + (1 << 20);
  std::string contents;
  char block[1 << 16];
  while (static_cast<double>(contents.size()) <= longest) {
    HLO_ASSIGN_OR_RETURN(const size_t count, read(absl::MakeSpan(block)));
    if (count == 0) break;
    contents.append(block, count);
  }
  return DecodeNpy(contents, shape);
}

}  // namespace hlo
