#include "parser/proto/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "absl/functional/function_ref.h"
#include "lib/support/limits.h"

namespace hlo::proto {
namespace {

// Gives `take` the data piece by piece, for as long as that returns true.
absl::Status Inflate(std::string_view packed, absl::FunctionRef<bool(std::string_view)> take) {
  constexpr int kWithGzipHeader = 16;
  z_stream stream = {};
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = packed.size();
  if (inflateInit2(&stream, MAX_WBITS + kWithGzipHeader) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> ending(&stream, inflateEnd);
  std::array<char, size_t{64}* 1024> block = {};
  while (true) {
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int result = inflate(&stream, Z_NO_FLUSH);
    if (result == Z_BUF_ERROR) return Error("the gzip data ends too early, as if it was cut off");
    if (result != Z_OK && result != Z_STREAM_END) {
      return Error("the gzip data is damaged: ",
                   stream.msg != nullptr ? stream.msg : zError(result));
    }
    if (!take({block.data(), block.size() - stream.avail_out})) return absl::OkStatus();
    if (result != Z_STREAM_END) continue;
    if (stream.avail_in == 0) return absl::OkStatus();
    inflateReset(&stream);  // Files that were joined have one member each.
  }
}

}  // namespace

absl::StatusOr<std::string> Gunzip(std::string_view packed) {
  const int64_t limit =
      std::clamp(kMaxGzipRatio * std::ssize(packed), kAlwaysUnpackedBytes, kMaxInputBytes);
  int64_t size = 0;
  HLO_RETURN_IF_ERROR(
      Inflate(packed, [&](std::string_view piece) { return (size += piece.size()) <= limit; }));
  if (size > limit) {
    return Error("these ", packed.size(), " bytes of gzip data unpack to more than the limit of ",
                 limit, "; if that is right, unpack them first, as in 'zcat FILE | hlo-opt'");
  }
  std::string data;
  data.reserve(size);
  HLO_RETURN_IF_ERROR(Inflate(packed, [&](std::string_view piece) {
    data += piece;
    return true;
  }));
  return data;
}

}  // namespace hlo::proto
