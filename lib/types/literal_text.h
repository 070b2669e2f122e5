// The text forms of a Literal.

#pragma once

#include "lib/support/output.h"
#include "lib/types/element_text.h"
#include "lib/types/float_text.h"
#include "lib/types/literal.h"

namespace hlo {

// An array without elements can still have a vast number of empty lists, as f32[1000000000,0] does.
// With more than this many it is printed as `{...}`, which reads back as the same value.
inline constexpr int64_t kMaxPrintedEmptyLists = int64_t{1} << 20;

// A smaller array is printed by one thread.
inline constexpr int64_t kFewestElementsForThreads = 16 << 10;

// What stands inside `constant(...)`: one line, no shapes. An unknown array is `{...}`.
void PrintConstant(const Literal& literal, Output& out);
// The same, in a spelling that XLA reads back as this very value, if TextCanHold says there is one.
// `threads` is that of PrintOptions.
void PrintConstantExactly(const Literal& literal, Output& out, int threads = 1);

// Whether a `constant` in HLO text can have exactly this value. It cannot have unknown data, a
// token, run-time sizes, or a complex number whose real part alone is NaN, among a few other NaNs.
bool TextCanHold(const Literal& literal);

// A custom call's `literal=`: one line, with shapes and layouts.
void PrintWithLayouts(const Literal& literal, Fidelity fidelity, Output& out);

// A result: shapes without layouts, and one line for each row.
void Print(const Literal& literal, Output& out);

}  // namespace hlo
