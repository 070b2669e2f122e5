// What the parser's entry points need to read a proto. It includes nothing of protobuf.

#pragma once

#include <memory>

#include "lib/ir/module.h"
#include "parser/parser.h"

namespace hlo::proto {

struct Input {
  std::shared_ptr<const Source> source;
  InputFormat format = InputFormat::kHlo;  // Never kDetect.
};

// Unpacks `source` if it is gzip data, and finds out its format unless one is given.
absl::StatusOr<Input> Identify(std::shared_ptr<const Source> source, InputFormat format);

// `input` is a proto, in either format.
absl::StatusOr<std::unique_ptr<Module>> Read(const Input& input);

}  // namespace hlo::proto
