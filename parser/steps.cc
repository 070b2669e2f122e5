#include "parser/steps.h"

#include <utility>

#include "parser/scanner.h"

namespace hlo {

void StepQueue::Run(absl::FunctionRef<void()> read) {
  try {
    read();
  } catch (const SyntaxError&) {
    if (batch_ != nullptr) BuildRest();
    throw;
  }
  BuildRest();
}

void StepQueue::HandOver() {
  if (++batch_count_ == kBatchesBeforeThread && ThreadLimit(threads_) > 1) {
    builder_.Start([this] {
      for (; StepBatch* batch = channel_.BeginRead(); channel_.EndRead()) build_(*batch);
    });
  }
  StepBatch* batch = std::exchange(batch_, nullptr);
  if (builder_.is_started()) {
    channel_.EndWrite();
    batch = channel_.BeginWrite();
    if (batch == nullptr) return builder_.Join();  // Only an error ends the builder early.
    if (channel_.is_stalling()) builder_.Join();
  } else {
    build_(*batch);
  }
  batch->step_count = 0;
  batch->drafts.clear();
  batch_ = batch;
}

void StepQueue::BuildRest() {
  if (!builder_.is_started()) return build_(*batch_);
  channel_.EndWrite();
  builder_.Join();
}

}  // namespace hlo
