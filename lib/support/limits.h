// The limits on input. docs/limits.md lists them for users.

#pragma once

#include <cstdint>

namespace hlo {

// A Location is a 32-bit byte offset.
inline constexpr int64_t kMaxInputBytes = (int64_t{1} << 32) - (int64_t{1} << 20);

// A shape keeps its dynamic marks in one 64-bit word.
inline constexpr int kMaxRank = 64;

// Levels of tuples, of literals, and of instructions or bodies written inline. Code may recurse
// over these, and over nothing else that the input controls.
inline constexpr int kMaxNesting = 200;

// Arrays and tuples in one shape. Inferred shapes can double with each instruction.
inline constexpr int64_t kMaxShapeNodes = int64_t{1} << 24;

// Devices that a sharding or replica group may be spelled out to. An iota is not spelled out.
inline constexpr int64_t kMaxListedDevices = int64_t{1} << 24;

}  // namespace hlo
