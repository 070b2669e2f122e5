// A line on the terminal that says what is taking long.

#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

namespace hlo {

// Shows from the second second of its life, and is wiped at its end. It does nothing unless
// standard error is a terminal.
class ProgressLine {
 public:
  explicit ProgressLine(std::string text);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  void Update(std::string text);

 private:
  void ShowUntilDone();

  std::mutex mutex_;
  std::condition_variable done_signal_;
  std::string text_;
  bool is_done_ = false;
  std::thread thread_;
};

}  // namespace hlo
