// What a command line asks for, once its flags have been checked.

#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/print/printer.h"
#include "parser/parser.h"
#include "passes/pipeline.h"
#include "tools/hlo-opt/feature.h"

namespace hlo {

inline constexpr std::string_view kProgramName = "hlo-opt";

struct Request {
  bool is_batch() const { return !output_folder.empty(); }

  // For --help and its like: the text to write, in place of reading any input.
  std::optional<std::string> answer;

  std::vector<std::string> inputs;  // One, unless this is a batch.
  bool split_input = false;
  ParseOptions parse;

  Pipeline pipeline;
  PipelineOptions pipeline_options;
  // Whether a fixed point that is not reached is only a warning.
  bool may_stay_unsettled = false;
  std::vector<std::unique_ptr<Feature>> features;
  // Whether a feature needs a valid input where the pipeline does not check it.
  bool verify_for_features = false;

  PrintOptions print;
  std::optional<ModuleFormat> module_format;  // By default the output's extension decides.
  std::string output = "-";
  std::string output_folder;
  std::string_view output_suffix;  // Of the files in that folder, after the name of the input.
  int threads = 0;                 // 0 for one on each core.
};

}  // namespace hlo
