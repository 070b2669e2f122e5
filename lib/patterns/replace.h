// Puts the other side of a pattern in the place of the one that was found.

#pragma once

#include "lib/patterns/matcher.h"
#include "lib/rewrite/editor.h"

namespace hlo::patterns {

// Builds `side` on the arguments of `match`. False, with nothing changed, if the editor declines.
bool ReplaceMatch(const Match& match, Side side, Editor& editor);

}  // namespace hlo::patterns
