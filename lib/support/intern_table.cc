#include "lib/support/intern_table.h"

#include <array>
#include <mutex>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/support/position_index.h"
#include "lib/support/threads.h"
#include "lib/support/waiting.h"

namespace hlo {
namespace internal {

// All values of the process, in shards that each have a lock. A count reaches and leaves zero only
// under its shard's lock, so a value cannot be found while it is being freed.
class InternTable {
 public:
  struct Query {
    bool Matches(const InternedNode* node) const {
      return node->hash_ == hash && node->kind_ == kind && matches(node);
    }

    const void* kind;
    uint64_t hash;
    absl::FunctionRef<bool(const InternedNode*)> matches;
  };

  // Never destroyed, since static handles may outlive it.
  static InternTable& Get() {
    static InternTable& table = *new InternTable;
    return table;
  }

  const InternedNode* FindOrAdd(const Query& query, absl::FunctionRef<InternedNode*()> make) {
    Shard& shard = ShardOf(query.hash);
    {
      const std::lock_guard lock(shard.mutex);
      if (auto found = shard.nodes.find(query); found != shard.nodes.end()) return Share(*found);
    }
    // Without the lock, since it may intern too. Another thread may thus be first.
    std::unique_ptr<InternedNode> made(make());
    made->kind_ = query.kind;
    made->hash_ = query.hash;
    const std::lock_guard lock(shard.mutex);
    const InternedNode* node =
        *shard.nodes.lazy_emplace(query, [&](const auto& add) { add(made.release()); });
    return made == nullptr ? node : Share(node);
  }

  // The caller holds a reference, or knows of one.
  void Count(const InternedNode* node, int64_t change) {
    int64_t count = node->references_.load(std::memory_order_relaxed);
    while (count + change > 0) {
      if (node->references_.compare_exchange_weak(count, count + change)) return;
    }
    Shard& shard = ShardOf(node->hash_);
    const std::lock_guard lock(shard.mutex);
    if ((node->references_ += change) == 0 && !std::exchange(node->is_listed_as_unused_, true)) {
      shard.unused.push_back(node);
    }
  }

  // Freeing a value may leave its parts unused, so this goes round until nothing is.
  void FreeUnused() {
    std::vector<std::unique_ptr<const InternedNode>> dead;
    do {
      dead.clear();
      for (Shard& shard : shards_) {
        const std::lock_guard lock(shard.mutex);
        for (const InternedNode* node : std::exchange(shard.unused, {})) {
          node->is_listed_as_unused_ = false;
          if (node->references_ != 0) continue;
          shard.nodes.erase(node);
          dead.emplace_back(node);
        }
      }
    } while (!dead.empty());
  }

  int64_t Size() {
    int64_t size = 0;
    for (Shard& shard : shards_) {
      const std::lock_guard lock(shard.mutex);
      size += std::ssize(shard.nodes);
    }
    return size;
  }

 private:
  static constexpr int kShardBits = 4;

  struct ByContent {
    using is_transparent = void;

    size_t operator()(const InternedNode* node) const { return node->hash_; }
    size_t operator()(const Query& query) const { return query.hash; }
    bool operator()(const InternedNode* a, const InternedNode* b) const { return a == b; }
    bool operator()(const InternedNode* a, const Query& b) const { return b.Matches(a); }
  };

  struct alignas(kCacheLineBytes) Shard {
    BriefMutex mutex;
    absl::flat_hash_set<const InternedNode*, ByContent, ByContent> nodes;
    std::vector<const InternedNode*> unused;  // Some may have been found again since.
  };

  static const InternedNode* Share(const InternedNode* node) {
    if (counts_references) ++node->references_;
    return node;
  }

  Shard& ShardOf(uint64_t hash) { return shards_[hash >> (64 - kShardBits)]; }

  std::array<Shard, 1 << kShardBits> shards_;
};

// A scope's private counts. At its first use of a value it takes more references than it can ever
// hand out, and at its end it returns those that it has left.
class Ledger {
 public:
  Ledger() = default;
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  ~Ledger() {
    for (const Account& account : accounts_) InternTable::Get().Count(account.node, -account.spare);
  }

  void Count(const InternedNode* node, int change) {
    const uint32_t position =
        index_.FindOrAdd(node->hash_, [&](uint32_t i) { return accounts_[i].node == node; });
    if (position == accounts_.size()) {
      InternTable::Get().Count(node, kAdvance);
      accounts_.push_back({node, kAdvance});
    }
    accounts_[position].spare -= change;
  }

  const InternedNode* FindOrAdd(const InternTable::Query& query,
                                absl::FunctionRef<InternedNode*()> make) {
    const uint32_t position =
        index_.Find(query.hash, [&](uint32_t i) { return query.Matches(accounts_[i].node); });
    if (position != PositionIndex::kAbsent) {
      --accounts_[position].spare;
      return accounts_[position].node;
    }
    const InternedNode* node = InternTable::Get().FindOrAdd(query, make);
    Count(node, 0);
    return node;
  }

 private:
  static constexpr int64_t kAdvance = int64_t{1} << 44;

  struct Account {
    const InternedNode* node;
    int64_t spare;
  };

  PositionIndex index_;
  std::vector<Account> accounts_;
};

namespace {
thread_local Ledger* open_ledger = nullptr;
}  // namespace

void InternedRef::Count(const InternedNode* node, int change) noexcept {
  open_ledger != nullptr ? open_ledger->Count(node, change)
                         : InternTable::Get().Count(node, change);
}

void InternedRef::Exchange(const InternedNode* from, const InternedNode* to) noexcept {
  if (from == to) return;
  if (to != nullptr) Count(to, 1);
  if (from != nullptr) Count(from, -1);
}

const InternedNode* InternedRef::FindOrAdd(const void* kind, uint64_t hash,
                                           absl::FunctionRef<bool(const InternedNode*)> matches,
                                           absl::FunctionRef<InternedNode*()> make) {
  const InternTable::Query query = {kind, hash, matches};
  if (counts_references) {
    return open_ledger != nullptr ? open_ledger->FindOrAdd(query, make)
                                  : InternTable::Get().FindOrAdd(query, make);
  }
  // Nothing is freed, so what the thread has used lately needs no lock.
  static thread_local std::array<const InternedNode*, 256> recent_nodes = {};
  const InternedNode*& recent = recent_nodes[hash % recent_nodes.size()];
  if (recent == nullptr || !query.Matches(recent))
    recent = InternTable::Get().FindOrAdd(query, make);
  return recent;
}

}  // namespace internal

void KeepInternedValuesForever() { internal::counts_references = false; }

void FreeUnusedInternedValues() {
  if (internal::counts_references) internal::InternTable::Get().FreeUnused();
}

int64_t InternedValueCount() { return internal::InternTable::Get().Size(); }

InterningScope::InterningScope() {
  if (!internal::counts_references || internal::open_ledger != nullptr) return;
  ledger_ = std::make_unique<internal::Ledger>();
  internal::open_ledger = ledger_.get();
}

InterningScope::~InterningScope() {
  if (ledger_ != nullptr) internal::open_ledger = nullptr;
}

}  // namespace hlo
