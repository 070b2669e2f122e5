// The stack frame tables as they are written, and the module's own, which are rebuilt from them.

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "lib/ir/module.h"
#include "lib/ir/stack_frames.h"
#include "parser/scanner.h"

namespace hlo {

class WrittenFrameTables {
 public:
  WrittenFrameTables() = default;
  WrittenFrameTables(std::vector<std::string> file_names, std::vector<std::string> function_names,
                     std::vector<StackFrames::FileLocation> locations,
                     std::vector<StackFrames::Frame> frames)
      : file_names_(std::move(file_names)),
        function_names_(std::move(function_names)),
        locations_(std::move(locations)),
        frames_(std::move(frames)) {}

  // Reads the four tables, if they are next.
  void Read(Scanner& in);

  // Takes note of metadata whose `stack_frame_id` refers to the written tables, read or not.
  void Track(Metadata& metadata) {
    if (metadata.stack_frame_id != 0) tracked_.push_back(&metadata);
  }
  void TrackAllOf(const WrittenFrameTables& other) {
    tracked_.insert(tracked_.end(), other.tracked_.begin(), other.tracked_.end());
  }

  // Gives the module the frames that its instructions use, numbered by first use as in XLA, and
  // updates the tracked metadata. A frame whose chain of parents is broken is dropped.
  void Rebuild(Module& module);

 private:
  static constexpr int32_t kUnvisited = -1;

  bool IsComplete(StackFrames::Frame frame) const;
  int32_t AddLocation(int32_t id, StackFrames& tables);
  void AddChain(int32_t id, StackFrames& tables);

  std::vector<std::string> file_names_;
  std::vector<std::string> function_names_;
  std::vector<StackFrames::FileLocation> locations_;
  std::vector<StackFrames::Frame> frames_;
  // By written id.
  std::vector<int32_t> new_ids_;
  std::vector<int32_t> new_location_ids_;
  std::vector<int32_t> new_file_ids_;
  std::vector<int32_t> new_function_ids_;
  std::vector<Metadata*> tracked_;
};

}  // namespace hlo
