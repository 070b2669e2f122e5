// Makes names unique in the way that XLA does, since they are part of the printed text.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "lib/support/arena.h"

namespace hlo {

// A name is a stem and a number: `add.3`, or `add` for 0. A name whose number is taken gets the
// smallest free number of its stem. Numbers are never given back.
class NameRegistry {
 public:
  // Gives `wanted` itself if that is free, and else a name saved in `arena`. The registry keeps a
  // view of `wanted`.
  std::string_view Register(std::string_view wanted, Arena& arena);

 private:
  // The numbers in use form a bitmap, whose first word is here and whose others are in `words_`.
  // Memory so follows the count of names, however large their numbers are.
  struct Stem {
    uint64_t first_word = 0;
    uint32_t id = 0;
    uint32_t full_words = 0;  // All numbers in this many leading words are taken.
  };

  uint64_t& Word(Stem& stem, int64_t index);

  absl::flat_hash_map<std::string_view, Stem> stems_;
  absl::flat_hash_map<std::pair<uint32_t, int64_t>, uint64_t> words_;
};

// Whether XLA keeps `name` for itself: the name of a type, or one that starts with `__` but not
// with `__xla_`.
bool IsReservedName(std::string_view name);

// A name that is not reserved, for one that is.
std::string UnreservedName(std::string_view name);

}  // namespace hlo
