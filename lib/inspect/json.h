// What the JSON forms of all reports share. Not installed, as it exposes nlohmann's type.

#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>

#include "lib/inspect/place.h"
#include "lib/support/output.h"

namespace hlo {

using Json = nlohmann::json;

// An integer where one fits, so that a shell can compare it.
inline Json AmountJson(double amount) {
  return amount < 0x1p63 ? Json(static_cast<int64_t>(amount)) : Json(amount);
}

// Adds `source`, which is `file:line` or empty, `borrowed`, `scope` and `phase`.
inline void AddPlaceJson(const Place& place, Json& object) {
  object["source"] = place.file.empty() ? "" : StrCat(place.file, ':', place.line);
  object["borrowed"] = place.borrowed;
  object["scope"] = place.scope;
  object["phase"] = NameOf(place.phase);
}

// In ASCII. Bytes that are not UTF-8 become U+FFFD.
inline std::string JsonText(const Json& json) {
  return json.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace hlo
