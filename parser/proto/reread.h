// For the few values that the IR keeps as text, or whose rules are part of their grammar.

#pragma once

#include <string>

#include "lib/support/status.h"
#include "parser/proto/wire.h"
#include "parser/scanner.h"

namespace hlo::proto {

// What `read`, a function of the text parser, makes of `text`. The result must not point into it.
template <typename Read>
auto Reread(std::string text, Read read) {
  const auto source = Source::FromText(std::move(text));
  if (!source.ok()) Refuse(MessageOf(source.status()));
  try {
    Scanner in(**source, 0, (*source)->text().size());
    return read(in);
  } catch (const SyntaxError& error) {
    Refuse(error.diagnostic.message);
  }
}

}  // namespace hlo::proto
