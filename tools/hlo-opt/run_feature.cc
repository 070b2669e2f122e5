// --run: evaluates the entry computation, and prints its value in the place of the module.

#include <cerrno>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "CLI/App.hpp"
#include "lib/eval/evaluator.h"
#include "lib/eval/npy.h"
#include "lib/eval/random_bits.h"
#include "lib/eval/random_literal.h"
#include "lib/support/file.h"
#include "lib/types/literal_text.h"
#include "parser/parser.h"
#include "tools/hlo-opt/evaluation_flags.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {
namespace {

struct RunFlags {
  bool run = false;
  std::vector<std::string> inputs;
  std::string results_folder;
  EvaluatorOptions evaluator;
};

absl::StatusOr<Literal> ReadNpyArgument(const std::string& path, Shape shape) {
  const auto failure = [&] {
    return Error("cannot read ", path, ": ", std::generic_category().message(errno));
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file == nullptr) return failure();
  // No file that fits the shape is longer, even with 16 bytes for each of ours.
  const double longest = 16.0 * ByteSize(shape) + (1 << 20);
  std::string contents;
  char block[1 << 16];
  while (const size_t size = std::fread(block, 1, sizeof(block), file.get())) {
    contents.append(block, size);
    if (contents.size() > longest) break;
  }
  if (std::ferror(file.get()) != 0) return failure();
  absl::StatusOr<Literal> value = DecodeNpy(contents, shape);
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

// Whether drawing or printing a value of `shape` is within the limit on work.
bool IsAffordable(Shape shape, int64_t max_work) {
  constexpr double kWorkPerItem = 16;
  return kWorkPerItem * CountItems(shape) <= static_cast<double>(max_work);
}

// The arrays of a tuple get their position in it after `stem`, as in `result.1.0.npy`.
absl::Status SaveArrays(const Literal& value, const std::string& stem) {
  if (value.shape().is_array()) return WriteFile(stem + ".npy", EncodeNpy(value));
  for (size_t i = 0; i < value.elements().size(); ++i) {
    HLO_RETURN_IF_ERROR(SaveArrays(value.elements()[i], StrCat(stem, '.', i)));
  }
  return absl::OkStatus();
}

class EntryRun : public FeatureRun {
 public:
  EntryRun(const RunFlags& flags, Job& job) : flags_(flags), job_(job) {}

  absl::StatusOr<bool> Emit(const Module& module) override {
    if (job_.many_inputs && !flags_.results_folder.empty()) {
      return Error("--save-results takes only one input file");
    }
    const Computation& entry = *module.entry();
    HLO_ASSIGN_OR_RETURN(const std::vector<Literal> arguments, Arguments(entry));
    HLO_ASSIGN_OR_RETURN(const Literal value,
                         Evaluator(flags_.evaluator).Evaluate(entry, arguments));
    if (!IsAffordable(value.shape(), flags_.evaluator.max_work)) {
      return ErrorAt(*entry.root(), "the result is too long to print; raise --max-work");
    }
    if (!flags_.results_folder.empty()) HLO_RETURN_IF_ERROR(Save(value));
    job_.out << value << '\n';
    return true;
  }

 private:
  absl::StatusOr<std::vector<Literal>> Arguments(const Computation& entry) const {
    if (flags_.inputs.size() > entry.parameters().size()) {
      return Error("--input is given ", flags_.inputs.size(), " times, but the number of ",
                   "parameters of '", entry.name(), "' is ", entry.parameter_count());
    }
    int64_t memory_left = flags_.evaluator.max_memory;
    for (const Instruction* parameter : entry.parameters()) {
      memory_left -= ByteSize(parameter->shape());
      if (memory_left >= 0) continue;
      return ErrorAt(*parameter, "the arguments need more memory than the limit of ",
                     flags_.evaluator.max_memory, " bytes; raise it with --max-memory");
    }
    std::vector<Literal> arguments;
    for (const Instruction* parameter : entry.parameters()) {
      HLO_ASSIGN_OR_RETURN(Literal argument, Argument(*parameter));
      arguments.push_back(std::move(argument));
    }
    return arguments;
  }

  absl::StatusOr<Literal> Argument(const Instruction& parameter) const {
    const size_t number = parameter.parameter_number();
    const Shape shape = parameter.shape();
    if (number >= flags_.inputs.size() || flags_.inputs[number] == "random") {
      if (!IsAffordable(shape, flags_.evaluator.max_work)) {
        return ErrorAt(parameter, "the argument is too large to draw at random; raise --max-work");
      }
      return RandomLiteral(shape, DeriveSeed(flags_.evaluator.rng_seed, number));
    }
    const std::string& input = flags_.inputs[number];
    if (input.ends_with(".npy")) return ReadNpyArgument(input, shape);
    return ParseLiteral(input, shape, StrCat("<input ", number, ">"));
  }

  absl::Status Save(const Literal& value) const {
    HLO_RETURN_IF_ERROR(MakeFolders(flags_.results_folder));
    const std::string number = job_.module_number > 0 ? StrCat('-', job_.module_number) : "";
    return SaveArrays(value, StrCat(flags_.results_folder, "/result", number));
  }

  const RunFlags& flags_;
  Job& job_;
};

class RunFeature : public Feature {
 public:
  void AddFlags(CLI::App& app) override {
    constexpr const char* kGroup = "Running";
    app_ = &app;
    app.add_flag("--run", flags_.run)
        ->description("Evaluate the entry computation after any passes, and print its value.")
        ->group(kGroup)
        ->take_last();
    app.add_option("--input", flags_.inputs)
        ->description("The next argument: a literal, a .npy file, or 'random', as the rest are.")
        ->type_name("VALUE")
        ->allow_extra_args(false)
        ->group(kGroup);
    app.add_option("--save-results", flags_.results_folder)
        ->description("Also write each array of the result to a .npy file in this folder.")
        ->type_name("DIR")
        ->group(kGroup)
        ->take_last();
    AddEvaluationFlags(app, kGroup);
  }

  absl::Status CheckFlags() override {
    if (!flags_.run && !flags_.inputs.empty()) return Error("--input needs --run");
    if (!flags_.run && !flags_.results_folder.empty()) return Error("--save-results needs --run");
    HLO_ASSIGN_OR_RETURN(flags_.evaluator, ReadEvaluationFlags(*app_));
    return absl::OkStatus();
  }

  bool needs_valid_input() const override { return flags_.run; }

  std::string_view result_suffix() const override { return flags_.run ? ".txt" : ""; }

  std::unique_ptr<FeatureRun> Start(Job& job) const override {
    return flags_.run ? std::make_unique<EntryRun>(flags_, job) : nullptr;
  }

 private:
  const CLI::App* app_ = nullptr;  // Valid until CheckFlags returns.
  RunFlags flags_;
};

}  // namespace

std::unique_ptr<Feature> MakeRunFeature() { return std::make_unique<RunFeature>(); }

}  // namespace hlo
