// Finds the modules in a document that sets them apart from other text: in the code blocks of
// Markdown, or between the markers of a file that PyTorch/XLA saved.

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hlo {

// `text` with all other lines made empty, so that lines keep their numbers. Nothing if it is no
// such document, which shows by the first module's first line at the latest.
std::optional<std::string> WithoutFraming(std::string_view text);

}  // namespace hlo
