// Puts any bytes through the whole product, for the fuzzer and for the property tests.

#pragma once

#include <string>
#include <string_view>

namespace hlo {

// Parses, prints, verifies and rewrites `text`, which may be a proto. Says which promise that
// broke, or gives "":
//   - An error has a position.
//   - The printed text reads back as the same module.
//   - A proto that is written of a valid module reads back.
//   - No pass leaves a valid module invalid.
std::string FindBrokenPromise(std::string_view text);

}  // namespace hlo
