#include "lib/driver/dump_folder.h"

#include <filesystem>
#include <map>
#include <optional>
#include <system_error>
#include <utility>

#include "lib/inspect/amounts.h"
#include "lib/inspect/table.h"
#include "lib/support/printable.h"
#include "lib/support/spelling.h"
#include "re2/re2.h"

namespace hlo {
namespace {

struct DumpFileName {
  int64_t number = 0;
  std::string module;
  int64_t step = 0;
  DumpedModule::Stage stage;
};

std::optional<DumpFileName> ReadDumpFileName(const std::string& file) {
  static const RE2 kFile(R"((?:\d+\.)?module_(\d+)\.(.+?)\.(?:txt|hlo\.pb))");
  static const RE2 kStep(R"((.+)\.(\d{4,})\.([^.]+)\.after_(.+?)(?:\.before_.+)?)");
  static const RE2 kEnd(R"((.+?)\.((?:sm_[\d.]+a?_)?\w*(before|after)_optimizations?))");
  DumpFileName name;
  std::string middle;
  if (!RE2::FullMatch(file, kFile, &name.number, &middle)) return std::nullopt;
  DumpedModule::Stage& stage = name.stage;
  if (RE2::FullMatch(middle, kStep, &name.module, &name.step, &stage.pipeline, &stage.after))
    return name;
  std::string side;
  if (!RE2::FullMatch(middle, kEnd, &name.module, &stage.after, &side)) return std::nullopt;
  name.step = side == "before" ? -1 : INT64_MAX;
  return name;
}

}  // namespace

absl::StatusOr<std::vector<DumpedModule>> ListDumpFolder(const std::string& folder) {
  std::map<std::string, std::filesystem::directory_entry> files;  // Sorted, so `.txt` is last.
  std::error_code error;
  for (std::filesystem::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    files.emplace(file->path().filename().string(), *file);
  }
  if (error) return Error("cannot read the folder '", folder, "': ", error.message());

  std::map<std::pair<int64_t, std::string>, std::map<int64_t, DumpedModule::Stage>> found;
  for (const auto& [file, entry] : files) {
    std::optional<DumpFileName> name = ReadDumpFileName(file);
    if (!name || !entry.is_regular_file(error)) continue;
    name->stage.path = entry.path().string();
    name->stage.file_bytes = static_cast<int64_t>(entry.file_size(error));
    found[{name->number, name->module}][name->step] = std::move(name->stage);
  }
  if (found.empty()) {
    return Error("'", folder,
                 "' is a directory without any of the files that --xla_dump_to writes, ",
                 "such as module_0001.jit_f.before_optimizations.txt");
  }
  std::vector<DumpedModule> modules;
  for (auto& [key, stages] : found) {
    modules.push_back({key.first, key.second, {}});
    for (auto& [step, stage] : stages) modules.back().stages.push_back(std::move(stage));
  }
  return modules;
}

absl::StatusOr<DumpedModule> FindDumpedModule(const std::vector<DumpedModule>& modules,
                                              std::string_view name) {
  static const RE2 kNumber(R"((?:module_)?(\d+))");
  int64_t number = -1;
  const bool is_number = RE2::FullMatch(std::string(name), kNumber, &number);
  std::vector<const DumpedModule*> exact;
  std::vector<const DumpedModule*> partial;
  std::vector<std::string_view> names;
  for (const DumpedModule& module : modules) {
    if (module.name == name || module.number == number) exact.push_back(&module);
    if (!is_number && module.name.find(name) != std::string::npos) partial.push_back(&module);
    names.push_back(module.name);
  }
  const std::vector<const DumpedModule*>& matches = exact.empty() ? partial : exact;
  if (matches.size() == 1) return *matches.front();
  if (matches.empty())
    return Error("the folder has no module '", name, "'", DidYouMean(name, names));
  std::vector<std::string> choices;
  choices.reserve(matches.size());
  for (const DumpedModule* match : matches) {
    choices.push_back(StrCat(match->number, " (", Printable{match->name}, ')'));
  }
  return Error("several modules match '", name,
               "'; give the number of one: ", StrJoin(choices, ", "));
}

void PrintDumpedModules(const std::vector<DumpedModule>& modules, Output& out) {
  TextTable table("rlrrl");
  table.AddRow({"number", "module", "stages", "size", "last stage"});
  for (const DumpedModule& module : modules) {
    const DumpedModule::Stage& last = module.stages.back();
    table.AddRow({ToString(module.number), ToString(Printable{module.name}),
                  ToString(module.stages.size()), InBytes(static_cast<double>(last.file_bytes)),
                  StrCat(last.pipeline.empty() ? "" : "after ", Printable{last.after})});
  }
  out << table;
}

}  // namespace hlo
