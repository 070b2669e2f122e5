// The count of commas before an element is its index, and the index says which braces stand around
// it. So the text can be cut after any comma, into pieces that are read independently.

#include "parser/regular_array.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <vector>

#include "lib/support/byte_scan.h"
#include "lib/support/threads.h"
#include "lib/types/float_format.h"
#include "parser/element_parser.h"

namespace hlo {
namespace {

constexpr int64_t kFewestRegularElements = 16;
// Below this, starting a thread takes longer than it saves.
constexpr int64_t kFewestElementsToCut = 16 << 10;
constexpr ptrdiff_t kBytesPerPiece = 16 << 10;
// Keeps the search for cuts from running far past an array that lacks commas.
constexpr int64_t kMostBytesPerElement = 64;

struct ArrayPiece {
  const char* start;
  int64_t first;              // The index of its first element.
  const char* end = nullptr;  // Once it has been read.
};

int64_t CountCommas(const char* next, const char* end) {
  constexpr ptrdiff_t kStep = sizeof(ByteVector);
  constexpr ptrdiff_t kBlock = 64 * kStep;  // No lane overflows.
  int64_t count = 0;
  for (; end - next >= kBlock; next += kBlock) {
    ByteVector lanes = {};
    for (ptrdiff_t i = 0; i < kBlock; i += kStep) lanes -= LoadBytes(next + i) == ',';
    for (int lane = 0; lane < kStep; ++lane) count += lanes[lane];
  }
  return count + std::count(next, end, ',');
}

std::vector<ArrayPiece> CutAfterCommas(const Scanner& in, int64_t count) {
  std::vector<ArrayPiece> pieces = {{in.position(), 0}};
  if (count < kFewestElementsToCut || ThreadLimit(in.threads()) == 1) return pieces;
  const char* const limit =
      in.position() + std::min(in.end() - in.position(), count * kMostBytesPerElement);
  while (limit - pieces.back().start > kBytesPerPiece) {
    const ArrayPiece last = pieces.back();
    const char* const comma = std::find(last.start + kBytesPerPiece, limit, ',');
    const int64_t first = last.first + CountCommas(last.start, comma) + 1;
    if (comma == limit || first >= count) break;
    pieces.push_back({comma + 1, first});
  }
  return pieces;
}

// As ReadElement, to which it leaves all but a plain number that is well within the type's range.
class QuickElementReader {
 public:
  explicit QuickElementReader(ElementType type) : type_(type) {
    if (IsFloat(type) && FormatOf(type).has_sign) {
      // From 2^63 up, a number without a fraction wraps.
      largest_float_ = std::min(LargestFinite(type), 0x1p62);
    } else if (IsInteger(type)) {
      largest_ = INT64_MAX >> (64 - std::min(BitWidth(type) + (IsSigned(type) ? 0 : 1), 64));
      least_ = IsSigned(type) ? -largest_ - 1 : 0;
    }
  }

  [[gnu::always_inline]] uint64_t Read(Scanner& in) const {
    const int sign = in.Peek() == '-' ? 1 : 0;
    const char* const start = in.position();
    if (Scanner::Is(start[sign], Scanner::kDigit)) {
      if (largest_float_ != 0) {
        double value = 0;
        const auto read = std::from_chars(start, in.end(), value);
        if (std::abs(value) <= largest_float_ && Take(read, in)) return EncodeFloat(type_, value);
      } else if (largest_ != 0) {
        // Unsigned, since a branch on the sign cannot be predicted.
        uint32_t magnitude = 0;
        const auto read = std::from_chars(start + sign, in.end(), magnitude);
        const int64_t value = int64_t{magnitude} * (1 - 2 * sign);
        if (least_ <= value && value <= largest_ && Take(read, in)) return value;
      }
    }
    return ReadElement(in, type_).first;
  }

 private:
  [[gnu::always_inline]] static bool Take(std::from_chars_result read, Scanner& in) {
    if (read.ec != std::errc() || Scanner::Is(*read.ptr, Scanner::kWordPart)) return false;
    in.set_position(read.ptr);
    return true;
  }

  ElementType type_;
  double largest_float_ = 0;
  int64_t least_ = 0;
  int64_t largest_ = 0;
};

// How many lists begin with element `index`. As many end just before it.
int ListsBeginningAt(int64_t index, absl::Span<const int64_t> sizes) {
  int count = 0;
  for (auto size = sizes.rbegin(); size != sizes.rend() && index % *size == 0; ++size, ++count) {
    index /= *size;
  }
  return count;
}

// Reads the elements from `first` up to `last`, with the braces and the comma that follow.
template <typename Bits>
void ReadElementRange(Scanner& in, const Shape& shape, int64_t first, int64_t last, Bits* data) {
  const QuickElementReader reader(shape.element_type());
  const absl::Span<const int64_t> sizes = shape.dimensions();
  int lists = ListsBeginningAt(first, sizes);
  for (int64_t i = first; i < last;) {
    for (int n = 0; n < lists; ++n) in.Expect('{');
    const int64_t row_end = std::min(last, i - i % sizes.back() + sizes.back());
    while (true) {
      data[i] = static_cast<Bits>(reader.Read(in));
      if (++i == row_end) break;
      in.Expect(',');
    }
    lists = ListsBeginningAt(i, sizes);
    for (int n = 0; n < lists; ++n) in.Expect('}');
    if (i < shape.element_count()) in.Expect(',');
  }
}

template <typename Bits>
bool ReadInPieces(Scanner& in, Literal& array) {
  const int64_t count = array.shape().element_count();
  Bits* const data = array.mutable_data<Bits>().data();
  std::vector<ArrayPiece> pieces = CutAfterCommas(in, count);
  try {
    ForEachInParallel(pieces.size(), in.threads(), [&](size_t i) {
      Scanner own = in;
      own.set_position(pieces[i].start);
      const int64_t last = i + 1 < pieces.size() ? pieces[i + 1].first : count;
      ReadElementRange(own, array.shape(), pieces[i].first, last, data);
      pieces[i].end = own.position();
    });
  } catch (const SyntaxError&) {
    return false;
  }
  // A comma in a comment leads to a wrong cut.
  const auto have_gap = [](const ArrayPiece& a, const ArrayPiece& b) { return a.end != b.start; };
  if (std::ranges::adjacent_find(pieces, have_gap) != pieces.end()) return false;
  in.set_position(pieces.back().end);
  return true;
}

}  // namespace

bool ReadRegularArray(Scanner& in, Literal& array) {
  const ElementType type = array.shape().element_type();
  if (IsComplex(type) || array.shape().element_count() < kFewestRegularElements) return false;
  switch (ByteWidth(type)) {
    case 1:
      return ReadInPieces<uint8_t>(in, array);
    case 2:
      return ReadInPieces<uint16_t>(in, array);
    case 4:
      return ReadInPieces<uint32_t>(in, array);
    default:
      return ReadInPieces<uint64_t>(in, array);
  }
}

}  // namespace hlo
