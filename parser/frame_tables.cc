#include "parser/frame_tables.h"

#include <array>

namespace hlo {
namespace {

// `{key=1 other=2}`, with all of `keys` in any order.
template <size_t kCount>
std::array<int32_t, kCount> ReadFrameRow(Scanner& in, const std::string_view (&keys)[kCount]) {
  const Location start = in.location();
  std::array<int32_t, kCount> values = {};
  uint32_t seen = 0;
  in.Expect('{');
  while (!in.Eat('}')) {
    in.Eat(',');
    const size_t key = in.ReadKeyOf(keys, "this row", seen);
    values[key] = in.ReadInt32();
  }
  if (const size_t missing = std::countr_one(seen); missing < kCount) {
    FailAt(start, "this row lacks its ", keys[missing]);
  }
  return values;
}

template <typename ReadRow>
void ReadFrameTable(Scanner& in, std::string_view title, ReadRow read_row) {
  if (!in.EatWord(title)) in.Expected(StrCat("the table ", title));
  while (in.AtInteger()) {
    in.ReadInt();  // A row's id is its position, whatever this says.
    read_row();
  }
}

template <typename Row>
bool HasRow(const std::vector<Row>& table, int64_t id) {
  return id >= 1 && id <= std::ssize(table);
}

}  // namespace

void WrittenFrameTables::Read(Scanner& in) {
  if (in.PeekWord() != "FileNames") return;
  ReadFrameTable(in, "FileNames", [&] { file_names_.emplace_back(in.ReadString()); });
  ReadFrameTable(in, "FunctionNames", [&] { function_names_.emplace_back(in.ReadString()); });
  ReadFrameTable(in, "FileLocations", [&] {
    const auto [file, function, line, end_line, column, end_column] = ReadFrameRow(
        in, {"file_name_id", "function_name_id", "line", "end_line", "column", "end_column"});
    locations_.push_back({file, function, line, end_line, column, end_column});
  });
  ReadFrameTable(in, "StackFrames", [&] {
    const auto [location, parent] = ReadFrameRow(in, {"file_location_id", "parent_frame_id"});
    frames_.push_back({location, std::max(parent, 0) - 1});
  });
}

bool WrittenFrameTables::IsComplete(StackFrames::Frame frame) const {
  if (!HasRow(locations_, frame.location_id)) return false;
  const StackFrames::FileLocation& location = locations_[frame.location_id - 1];
  return HasRow(file_names_, location.file_name_id) &&
         HasRow(function_names_, location.function_name_id) &&
         (frame.parent_id == 0 || HasRow(frames_, frame.parent_id));
}

int32_t WrittenFrameTables::AddLocation(int32_t id, StackFrames& tables) {
  int32_t& new_id = new_location_ids_[id];
  if (new_id != 0) return new_id;
  const auto add_name = [](int32_t& name_id, const auto& written, auto& new_ids, auto& table) {
    if (new_ids[name_id] == 0) new_ids[name_id] = table.Add(written[name_id - 1]);
    name_id = new_ids[name_id];
  };
  StackFrames::FileLocation location = locations_[id - 1];
  add_name(location.file_name_id, file_names_, new_file_ids_, tables.file_names);
  add_name(location.function_name_id, function_names_, new_function_ids_, tables.function_names);
  return new_id = tables.locations.Add(location);
}

void WrittenFrameTables::AddChain(int32_t id, StackFrames& tables) {
  // Each frame counts as broken until it is added, which also ends a cycle.
  std::vector<int32_t> chain;
  for (; id != 0 && new_ids_[id] == kUnvisited; id = frames_[id - 1].parent_id) {
    new_ids_[id] = 0;
    if (!IsComplete(frames_[id - 1])) return;
    chain.push_back(id);
  }
  if (id != 0 && new_ids_[id] == 0) return;
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    const StackFrames::Frame frame = frames_[*link - 1];
    new_ids_[*link] =
        tables.frames.Add({AddLocation(frame.location_id, tables), new_ids_[frame.parent_id]});
  }
}

void WrittenFrameTables::Rebuild(Module& module) {
  if (tracked_.empty()) return;
  for (Metadata* metadata : tracked_) {
    if (!HasRow(frames_, metadata->stack_frame_id)) metadata->stack_frame_id = 0;
  }
  new_ids_.assign(frames_.size() + 1, kUnvisited);
  new_ids_[0] = 0;
  new_location_ids_.assign(locations_.size() + 1, 0);
  new_file_ids_.assign(file_names_.size() + 1, 0);
  new_function_ids_.assign(function_names_.size() + 1, 0);
  for (const Computation* computation : module.computations()) {
    for (const Instruction* instruction : computation->instructions()) {
      const Metadata* metadata = instruction->metadata();
      if (metadata != nullptr && new_ids_[metadata->stack_frame_id] == kUnvisited) {
        AddChain(metadata->stack_frame_id, module.mutable_stack_frames());
      }
    }
  }
  for (Metadata* metadata : tracked_) {
    metadata->stack_frame_id = std::max(new_ids_[metadata->stack_frame_id], 0);
  }
}

}  // namespace hlo
