#include "lib/inspect/amounts.h"

#include "absl/strings/str_format.h"

namespace hlo {
namespace {

std::string Scaled(double amount, double step, absl::Span<const char* const> units) {
  size_t unit = 0;
  double scaled = amount;
  for (; scaled >= step; scaled /= step) {
    if (++unit == units.size()) return absl::StrFormat("%.3g%s", amount, units[0]);
  }
  return absl::StrFormat("%.*f%s", unit == 0 ? 0 : 2, scaled, units[unit]);
}

}  // namespace

std::string InBytes(double amount) {
  return Scaled(amount, 1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"});
}

std::string InThousands(double amount) {
  return Scaled(amount, 1000, {"", " k", " M", " G", " T", " P", " E"});
}

std::string InFull(double amount) { return absl::StrFormat("%.15g", amount); }

std::string AsShare(double part, double whole) {
  return whole > 0 ? absl::StrFormat("%.1f%%", 100 * part / whole) : "";
}

std::string_view InWords(FigureView view) {
  return view == FigureView::kGlobal ? "global, for all devices together" : "per device";
}

}  // namespace hlo
