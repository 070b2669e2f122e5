// Amounts as people read them.

#pragma once

#include <string>

#include "lib/analysis/device_view.h"

namespace hlo {

// `2.50 KiB`.
std::string InBytes(double amount);
// `10.90 k`.
std::string InThousands(double amount);
// `10901`.
std::string InFull(double amount);
// `12.5%`; empty if `whole` is 0.
std::string AsShare(double part, double whole);

// `per device` or `global, for all devices together`.
std::string_view InWords(FigureView view);

}  // namespace hlo
