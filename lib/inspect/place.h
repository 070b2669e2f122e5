// Where in the user's program a row of a report belongs.

#pragma once

#include <cstdint>
#include <string>

#include "lib/analysis/source_map.h"

namespace hlo {

// A Provenance that owns its text.
struct Place {
  Place() = default;
  explicit Place(const Provenance& provenance)
      : file(provenance.source.file),
        line(provenance.source.line),
        borrowed(provenance.source.borrowed),
        scope(provenance.scope),
        phase(provenance.phase) {}

  SourceLine source() const { return {.file = file, .line = line, .borrowed = borrowed}; }

  std::string file;  // Empty if no line is known.
  int32_t line = 0;
  bool borrowed = false;
  std::string scope;
  Phase phase = Phase::kForward;
};

}  // namespace hlo
