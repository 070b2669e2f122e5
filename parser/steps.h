// What passes from the half of the parser that reads text to the half that builds the graph.
//
// The reader looks up no name, and so needs nothing from the builder. That lets the two run at the
// same time, even within one computation.

#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "lib/support/channel.h"
#include "lib/support/text_hash.h"
#include "parser/draft.h"

namespace hlo {

// What an attribute names a computation as. The first two are values of Field::slot.
enum class CalleeRole : uint8_t { kFirst, kSecond, kListed, kInUnknownAttribute };

// Steps come in the order of the text. What an instruction refers to comes before it, and waits on
// a stack, as does the result of an instruction or a body that is written in place.
struct Step {
  enum class Kind : uint8_t {
    kOperand,     // By `name`, with the `shape` if one is written.
    kNewOperand,  // The same, but it becomes a parameter if there is no such name.
    kElement,     // Of the last operand. `name` is the whole path, as in `t#1#0`; `shape` as above.
    kPredecessor,  // By `name`.
    kCallee,       // By `name`, in a `role`.
    kInstruction,  // The batch's next draft. `location` is that of a parameter's number.
    kOpen,         // The start of the computation `name`.
    kClose,        // Its end, with the `shape` that its signature gives.
    kThread,       // The computation that has just ended is on the thread `name`.
    kEntry,        // It is the entry.
    kOpenInPlace,  // A body that stands in an attribute.
    kCloseInPlace,
    kOpenLone,  // The computation around an input that is one instruction.
    kCloseLone,
  };

  Kind kind = Kind::kOperand;
  CalleeRole role = CalleeRole::kFirst;
  uint32_t hash = 0;  // Of the name of an instruction.
  std::string_view name = {};
  Shape shape = {};
  Location location = {};
};

[[gnu::always_inline]] inline uint32_t HashName(std::string_view name) {
  return static_cast<uint32_t>(HashText(name));
}

struct StepBatch {
  std::array<Step, 384> steps;
  size_t step_count = 0;
  std::vector<Draft> drafts;
};

// Collects steps, and hands them to the builder in batches: at first directly, and once the module
// has proved long enough, on a second thread for as long as that keeps up. The builder's errors
// come out of any method here.
class StepQueue {
 public:
  using Build = absl::FunctionRef<void(StepBatch&)>;

  // `threads` is that of ParseOptions.
  StepQueue(Build build, int threads) : build_(build), threads_(threads) {}

  // Runs `read`, which adds steps, and builds all of them. Of an error of the builder's and one of
  // the reader's, the builder's is thrown, since it is earlier in the text.
  void Run(absl::FunctionRef<void()> read);

  [[gnu::always_inline]] void Add(const Step& step) {
    // Copied as a whole, it would pass through the stack, where wide loads wait for narrow stores.
    static_assert(sizeof(Step) == 40, "Copy each field of a Step here.");
    Step& added = Begin(step.kind, step.name, step.hash, step.location);
    added.role = step.role;
    added.shape = step.shape;
    End(added);
  }
  // The two commonest, without the cost of a Step and its handle in between.
  [[gnu::always_inline]] void AddOperand(std::string_view name) {
    Step& added = Begin(Step::Kind::kOperand, name, HashName(name), {});
    if (added.shape) added.shape = {};
    End(added);
  }
  [[gnu::always_inline]] void AddInstruction(Draft&& draft, Location inside) {
    const uint32_t hash = HashName(draft.name);
    PrefetchAfter(batch_->drafts.emplace_back(std::move(draft)));
    End(Begin(Step::Kind::kInstruction, {}, hash, inside));
  }

 private:
  static constexpr int kBatchesBeforeThread = 4;

  // The builder's core had these lines last, and getting them back takes a while.
  template <typename T>
  static void PrefetchAfter(const T& item) {
    const char* const ahead = reinterpret_cast<const char*>(&item) + 8 * kCacheLineBytes;
    for (size_t i = 0; i < sizeof(T); i += kCacheLineBytes) __builtin_prefetch(ahead + i, 1);
  }

  // The other fields keep what an earlier step left there.
  [[gnu::always_inline]] Step& Begin(Step::Kind kind, std::string_view name, uint32_t hash,
                                     Location location) {
    Step& added = batch_->steps[batch_->step_count++];
    added.kind = kind;
    added.hash = hash;
    added.name = {name.data(), name.size()};
    added.location = location;
    return added;
  }
  [[gnu::always_inline]] void End(const Step& added) {
    PrefetchAfter(added);
    if (batch_->step_count == batch_->steps.size()) [[unlikely]]
      HandOver();
  }

  void HandOver();
  void BuildRest();

  Build build_;
  int threads_;
  int64_t batch_count_ = 0;
  Channel<StepBatch> channel_;
  StepBatch* batch_ = channel_.BeginWrite();  // Null while the builder has it, or has failed.
  SecondThread builder_{channel_};
};

}  // namespace hlo
