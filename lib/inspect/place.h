// Where in the user's program a row of a report belongs.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "lib/analysis/source_map.h"

namespace hlo {

inline constexpr std::string_view kHowToKeepLines =
    "JAX writes lines and scopes with as_text(\"hlo\", debug_info=True)";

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
