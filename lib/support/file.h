// Writing files and standard output so that no failure goes unnoticed or leaves half a file.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "lib/support/output.h"
#include "lib/support/status.h"

namespace hlo {

// A regular file is written aside and renamed by Commit, so it may be the input. It keeps its mode,
// owner and group; where a new file cannot be given those, Commit copies into the old one. Standard
// output, devices and pipes are written straight through.
class OutputFile {
 public:
  // "-" is standard output.
  static absl::StatusOr<std::unique_ptr<OutputFile>> Open(const std::string& path);

  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Without a Commit, a regular file stays as it was.
  ~OutputFile();

  Output& out() { return out_; }
  bool is_standard_output() const { return path_ == "-"; }
  // Once a write has failed, later text is dropped.
  bool failed() const { return error_ != 0; }

  // Ends the file, and reports the first write that failed.
  absl::Status Commit();

 private:
  struct Rights {
    unsigned owner;
    unsigned group;
    unsigned mode;
  };

  explicit OutputFile(std::string path);

  void Prepare();
  void CreateAside();
  template <typename Create>
  void NameAside(Create create);
  void CopyOverTarget();
  void Write(std::string_view text);
  absl::Status status() const;

  std::string path_;
  std::string target_;  // What the file aside replaces; empty when writing straight through.
  std::string aside_;   // The name of the file aside, once it has one.
  std::optional<Rights> rights_;  // Of the target, if it exists.
  bool can_stand_in_ = true;      // Whether the file aside has them too.
  int descriptor_ = -1;
  int error_ = 0;  // An errno value.
  Output out_;
};

// All of `text`, through an OutputFile.
absl::Status WriteFile(const std::string& path, std::string_view text);

// The device and inode of a regular file, which are the same under each of its names.
using FileIdentity = std::pair<uint64_t, uint64_t>;
std::optional<FileIdentity> IdentifyFile(const std::string& path);

// Makes the folder and any missing parents.
absl::Status MakeFolders(const std::string& path);

// Makes a closed pipe or a file size limit fail the write, instead of killing the process. Child
// processes do not inherit this.
void TreatWriteSignalsAsErrors();

}  // namespace hlo
