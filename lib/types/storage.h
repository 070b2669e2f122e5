// How many bytes a value takes, and where a layout puts each element.

#pragma once

#include <cstdint>

#include "lib/types/dimensions.h"
#include "lib/types/shape.h"

namespace hlo {

// How much of a layout counts towards a size.
enum class Storage : uint8_t {
  kWholeBytes,  // None: each element takes ByteWidth(type) bytes, as in a Literal.
  kPacked,      // The element size, such as E(4).
  kTiled,       // Also the padding that fills tiles and the tail, as on a device.
};

// The bytes of all arrays in `shape`, which it visits one by one. A dynamic size counts with its
// bound. Saturates at INT64_MAX.
int64_t ByteSize(Shape shape, Storage storage = Storage::kWholeBytes);

// The bits that the layout of `array` gives each element.
int64_t StoredBits(Shape array);

// Whether the layout of `array` names each dimension once. XLA reads and verifies one that does
// not, so a valid module may hold it.
bool HasValidOrder(Shape array);

// The dimensions of `array` in the order of its layout, the slowest first. Row-major if that order
// is not valid.
Dimensions MajorToMinor(Shape array);

// How many elements, padding included, lie in memory before the one at `index`. The tiled size of
// `array` must not saturate.
int64_t StoredPosition(Shape array, IntSpan index);

}  // namespace hlo
