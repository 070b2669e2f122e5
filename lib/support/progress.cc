#include "lib/support/progress.h"

#include <chrono>
#include <utility>

#include "lib/support/console.h"
#include "lib/support/printable.h"

namespace hlo {

ProgressLine::ProgressLine(std::string text) : text_(std::move(text)) {
  if (StandardErrorIsTerminal()) thread_ = std::thread([this] { ShowUntilDone(); });
}

ProgressLine::~ProgressLine() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(mutex_);
    is_done_ = true;
  }
  done_signal_.notify_one();
  thread_.join();
}

void ProgressLine::Update(std::string text) {
  const std::lock_guard lock(mutex_);
  text_ = std::move(text);
}

void ProgressLine::ShowUntilDone() {
  constexpr std::string_view kWipe = "\r\x1b[K";
  constexpr size_t kMaxWidth = 70;  // A line that wraps cannot be wiped.
  std::unique_lock lock(mutex_);
  int seconds = 0;
  while (!done_signal_.wait_for(lock, std::chrono::seconds(1), [this] { return is_done_; })) {
    PrintMessages(StrCat(kWipe, Printable{text_.substr(0, kMaxWidth)}, " (", ++seconds, " s)"));
  }
  if (seconds > 0) PrintMessages(kWipe);
}

}  // namespace hlo
