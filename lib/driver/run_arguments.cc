#include "lib/driver/run_arguments.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "lib/driver/npz.h"
#include "lib/driver/replay.h"
#include "lib/eval/npy.h"
#include "lib/eval/random_bits.h"
#include "lib/eval/random_literal.h"
#include "parser/parser.h"

namespace hlo {
namespace {

absl::StatusOr<Literal> ReadNpyArgument(const std::string& path, Shape shape) {
  const auto cause = [] { return std::generic_category().message(errno); };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file == nullptr) return Error("cannot read ", path, ": ", cause());
  absl::StatusOr<Literal> value =
      ReadNpy(shape, [&](absl::Span<char> block) -> absl::StatusOr<size_t> {
        const size_t count = std::fread(block.data(), 1, block.size(), file.get());
        if (std::ferror(file.get()) != 0) return Error(cause());
        return count;
      });
  if (!value.ok()) return Error(path, ": ", MessageOf(value.status()));
  return value;
}

// The elements of `shape`. For an empty array it is the empty lists, which may be many.
double CountItems(Shape shape) {
  double items = 1;
  for (const int64_t size : shape.dimensions()) {
    if (size == 0) break;
    items *= static_cast<double>(size);
  }
  for (const Shape element : shape.elements()) items += CountItems(element);
  return items;
}

absl::StatusOr<Literal> MakeArgument(const Instruction& parameter, const std::string& input,
                                     const EvaluatorOptions& options) {
  const int64_t number = parameter.parameter_number();
  const Shape shape = parameter.shape();
  if (input.ends_with(".npy")) return ReadNpyArgument(input, shape);
  if (input != "random") return ParseLiteral(input, shape, StrCat("<input ", number, ">"));
  if (!internal::IsWithinWork(shape, options.max_work)) {
    return ErrorAt(parameter, "the argument is too large to draw at random; raise --max-work");
  }
  return RandomLiteral(shape, DeriveSeed(options.rng_seed, number));
}

absl::Status CheckArgumentMemory(const Computation& entry, int64_t max_memory) {
  int64_t left = max_memory;
  for (const Instruction* parameter : entry.parameters()) {
    left -= ByteSize(parameter->shape());
    if (left >= 0) continue;
    return ErrorAt(*parameter, "the arguments need more memory than the limit of ", max_memory,
                   " bytes; raise it with --max-memory");
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<Literal>> MakeArguments(const Computation& entry,
                                                   absl::Span<const std::string> inputs,
                                                   const EvaluatorOptions& options) {
  HLO_RETURN_IF_ERROR(CheckArgumentMemory(entry, options.max_memory));
  if (std::ranges::any_of(inputs,
                          [](const std::string& input) { return input.ends_with(".npz"); })) {
    if (inputs.size() > 1)
      return Error("a .npz file gives all arguments, so it must be the only --input");
    return ReadNpzArguments(inputs[0], entry);
  }
  if (inputs.empty() && entry.is_entry() && FindRecordedRun(entry.module()) != nullptr) {
    return RecordedArguments(entry.module());
  }
  const size_t count = entry.parameters().size();
  if (!inputs.empty() && inputs.size() != count) {
    return Error("--input is given ", inputs.size(), inputs.size() == 1 ? " time" : " times",
                 ", but the number of parameters of '", entry.name(), "' is ", count,
                 inputs.size() < count ? "; --input=random draws one at random" : "");
  }
  std::vector<Literal> arguments;
  for (const Instruction* parameter : entry.parameters()) {
    const std::string input = inputs.empty() ? "random" : inputs[arguments.size()];
    HLO_ASSIGN_OR_RETURN(Literal argument, MakeArgument(*parameter, input, options));
    arguments.push_back(std::move(argument));
  }
  return arguments;
}

bool internal::IsWithinWork(Shape shape, int64_t max_work) {
  constexpr double kWorkPerItem = 16;
  return kWorkPerItem * CountItems(shape) <= static_cast<double>(max_work);
}

}  // namespace hlo
