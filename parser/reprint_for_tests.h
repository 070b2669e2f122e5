// Runs one piece of the grammar on a string, for unit tests.

#pragma once

#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "lib/support/output.h"
#include "lib/support/source.h"
#include "parser/scanner.h"

namespace hlo {

// What `read_and_print` prints, or "error at OFFSET: MESSAGE". It has to read all of `text`.
inline std::string Reprint(std::string_view text,
                           absl::FunctionRef<void(Scanner&, Output&)> read_and_print) {
  const auto source = Source::FromText(std::string(text)).value();
  Scanner in(*source, 0, source->text().size());
  try {
    Output out;
    read_and_print(in, out);
    if (!in.AtEnd()) in.Expected("the end");
    return out.Take();
  } catch (const SyntaxError& error) {
    return StrCat("error at ", error.diagnostic.location.offset, ": ", error.diagnostic.message);
  }
}

}  // namespace hlo
