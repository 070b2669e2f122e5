// The table behind shapes, attributes, shardings and all other interned values: immutable values
// that exist once in the process, and so compare and hash as pointers.
//
// Handles count references. A handle stays valid wherever it is kept, and on any thread. A value
// without one is freed when a module is next destroyed. So a span or a reference into a value lasts
// as long as a handle to it does, or a module that has ever held it, or an InterningScope in which
// it was made or copied.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <utility>

#include "absl/functional/function_ref.h"

namespace hlo {

// For a short-lived program: nothing interned is freed from now on, and so nothing is counted.
// Call it before any other thread starts.
void KeepInternedValuesForever();

// Frees the values that have no handle, in time that follows their number. ~Module calls this.
void FreeUnusedInternedValues();

// Those that have not been freed.
int64_t InternedValueCount();

namespace internal {

inline bool counts_references = true;

class InternTable;
class Ledger;

// The base of all interned values.
class InternedNode {
 public:
  InternedNode() = default;
  InternedNode(const InternedNode&) = delete;
  InternedNode& operator=(const InternedNode&) = delete;
  virtual ~InternedNode() = default;

 private:
  friend class InternTable;
  friend class Ledger;

  const void* kind_ = nullptr;
  uint64_t hash_ = 0;
  mutable std::atomic<int64_t> references_ = 1;
  mutable bool is_listed_as_unused_ = false;
};

// A counted, nullable pointer to a node. A move is a copy, so what was moved from stays usable.
class InternedRef {
 public:
  constexpr InternedRef() = default;
  // Something must keep `node` alive during the call.
  [[gnu::always_inline]] explicit InternedRef(const InternedNode* node) noexcept : node_(node) {
    if (counts_references && node != nullptr) Count(node, 1);
  }
  [[gnu::always_inline]] InternedRef(const InternedRef& other) noexcept
      : InternedRef(other.node_) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it counts up before it counts down.
  [[gnu::always_inline]] InternedRef& operator=(const InternedRef& other) noexcept {
    const InternedNode* const old = node_;
    node_ = other.node_;
    if (counts_references) Exchange(old, node_);
    return *this;
  }
  [[gnu::always_inline]] ~InternedRef() {
    if (counts_references && node_ != nullptr) Count(node_, -1);
  }

  // The Node with this hash that `matches`. If there is none, `make` gives a unique_ptr to a new
  // one, and may intern other values for it.
  template <typename Node, typename Matches, typename Make>
  static InternedRef Intern(uint64_t hash, Matches matches, Make make) {
    static char kind = 0;
    InternedRef ref;
    ref.node_ = FindOrAdd(
        &kind, hash,
        [&](const InternedNode* node) { return matches(*static_cast<const Node*>(node)); },
        [&]() -> InternedNode* { return make().release(); });
    return ref;
  }

  [[gnu::always_inline]] const InternedNode* get() const { return node_; }
  [[gnu::always_inline]] uint64_t identity() const { return reinterpret_cast<uintptr_t>(node_); }

  friend bool operator==(const InternedRef&, const InternedRef&) = default;

 private:
  // Cold, so that a program that does not count has these calls out of its way.
  [[gnu::cold]] static void Count(const InternedNode* node, int change) noexcept;
  [[gnu::cold]] static void Exchange(const InternedNode* from, const InternedNode* to) noexcept;
  // The result has been counted.
  static const InternedNode* FindOrAdd(const void* kind, uint64_t hash,
                                       absl::FunctionRef<bool(const InternedNode*)> matches,
                                       absl::FunctionRef<InternedNode*()> make);

  const InternedNode* node_ = nullptr;
};

}  // namespace internal

// While one is on a thread's stack, the thread counts in private: only its first use of each value
// takes a lock or writes to shared memory, and no value that it has used is freed. Parsing,
// verifying, pipelines, evaluating and printing open one. Code is correct without; scopes may nest.
class InterningScope {
 public:
  InterningScope();
  InterningScope(const InterningScope&) = delete;
  InterningScope& operator=(const InterningScope&) = delete;
  ~InterningScope();

 private:
  std::unique_ptr<internal::Ledger> ledger_;  // Only the outermost has one.
};

}  // namespace hlo
