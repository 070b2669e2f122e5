// The call stacks of the user's program, which metadata names by `stack_frame_id`.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

namespace hlo {

// Four tables whose rows are distinct. An id is a position counted from 1; 0 means none.
class StackFrames {
 public:
  struct FileLocation {
    int32_t file_name_id = 0;
    int32_t function_name_id = 0;
    int32_t line = 0;
    int32_t end_line = 0;
    int32_t column = 0;
    int32_t end_column = 0;

    friend bool operator==(const FileLocation&, const FileLocation&) = default;
    template <typename H>
    friend H AbslHashValue(H state, const FileLocation& l) {
      return H::combine(std::move(state), l.file_name_id, l.function_name_id, l.line, l.end_line,
                        l.column, l.end_column);
    }
  };

  struct Frame {
    int32_t location_id = 0;
    int32_t parent_id = 0;  // The text gives one more than this.

    friend bool operator==(Frame, Frame) = default;
    template <typename H>
    friend H AbslHashValue(H state, Frame frame) {
      return H::combine(std::move(state), frame.location_id, frame.parent_id);
    }
  };

  template <typename Row>
  class Table {
   public:
    // The id of the row that equals `row`, which is appended if it is new.
    int32_t Add(const Row& row) {
      const auto [entry, is_new] = ids_.try_emplace(row, static_cast<int32_t>(rows_.size()) + 1);
      if (is_new) rows_.push_back(row);
      return entry->second;
    }
    const Row& operator[](int32_t id) const { return rows_[id - 1]; }
    const std::vector<Row>& rows() const { return rows_; }

   private:
    std::vector<Row> rows_;
    absl::flat_hash_map<Row, int32_t> ids_;
  };

  // A Table that finds a frame among the children of its parent. Inlining adds frames by the ten
  // thousand, and one bit of the parent mostly shows that a frame is new, with no search.
  class FrameTable {
   public:
    int32_t Add(Frame frame);
    const Frame& operator[](int32_t id) const { return rows_[id - 1]; }
    const std::vector<Frame>& rows() const { return rows_; }

   private:
    // Of the children whose locations are equal modulo 64, a frame lists the first.
    struct Relatives {
      uint64_t listed_locations = 0;  // A bit for each remainder.
      int32_t last_child = 0;
      int32_t older_sibling = 0;
    };

    std::vector<Frame> rows_;
    std::vector<Relatives> relatives_ = {{}};  // By id.
    absl::flat_hash_map<Frame, int32_t> unlisted_ids_;
  };

  Table<std::string> file_names;
  Table<std::string> function_names;
  Table<FileLocation> locations;
  FrameTable frames;
};

}  // namespace hlo
