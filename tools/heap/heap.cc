#include "tools/heap/heap.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>

#include "absl/base/config.h"
#include "lib/support/waiting.h"

namespace hlo::heap {
namespace {

// The word before each block holds its class. A block of class c takes c steps, with that word.
constexpr size_t kStep = 16;
constexpr size_t kWord = sizeof(size_t);
constexpr size_t kClassCount = 33;
constexpr size_t kLargeClass = 0;  // Straight from malloc.
constexpr size_t kLargestSmall = (kClassCount - 1) * kStep - kWord;
static_assert(kStep % alignof(std::max_align_t) == 0);

constexpr size_t kSlabBytes = 2048;  // Small, since a short run uses few blocks of most classes.
constexpr size_t kBatch = 128;       // So many blocks pass between a thread and the depot at once.

size_t& ClassOf(void* block) { return static_cast<size_t*>(block)[-1]; }

class FreeList {
 public:
  size_t size() const { return size_; }
  bool empty() const { return first_ == nullptr; }

  void Push(void* block) {
    first_ = new (block) Link{first_};
    ++size_;
  }
  void* Pop() {
    Link* const block = first_;
    first_ = block->next;
    --size_;
    return block;
  }
  void MoveTo(FreeList& other, size_t most) {
    for (; most > 0 && !empty(); --most) other.Push(Pop());
  }

 private:
  struct Link {
    Link* next;
  };

  Link* first_ = nullptr;
  size_t size_ = 0;
};

using FreeLists = std::array<FreeList, kClassCount>;

// The free blocks that belong to no thread.
constinit BriefMutex depot_mutex;
constinit FreeLists depot;

constinit thread_local FreeLists own;
constinit thread_local size_t most_kept = 0;  // Of one class. Zero outside of a tenancy.

void EndTenancy(void* /*unused*/) {
  most_kept = 0;
  const std::lock_guard lock(depot_mutex);
  for (size_t c = 0; c < kClassCount; ++c) own[c].MoveTo(depot[c], own[c].size());
}

// Lets this thread keep blocks until it ends. To register the destructor of a thread_local instead
// would allocate, and abort where that fails.
void BeginTenancy() {
  static pthread_key_t key;
  static const bool has_key = pthread_key_create(&key, EndTenancy) == 0;
  if (most_kept == 0 && has_key && pthread_setspecific(key, &own) == 0) most_kept = 2 * kBatch;
}

// At malloc's own lock a thread would go to sleep at once.
constinit BriefMutex malloc_mutex;

template <typename Call>
void* CallMalloc(Call call) {
  std::unique_lock lock(malloc_mutex);
  void* const memory = call();
  lock.unlock();
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

[[gnu::noinline]] void CallFree(void* memory) {
  const std::lock_guard lock(malloc_mutex);
  std::free(memory);
}

// Room for `bytes`, and for a class before them.
char* FromMalloc(size_t bytes) {
  if (bytes > PTRDIFF_MAX - kStep) throw std::bad_alloc();
  return static_cast<char*>(CallMalloc([=] { return std::malloc(kStep + bytes); })) + kStep;
}

[[gnu::noinline]] void* AllocateLarge(size_t bytes) {
  void* const block = FromMalloc(bytes);
  ClassOf(block) = kLargeClass;
  return block;
}

[[gnu::noinline]] void* RefillAndPop(size_t size_class) {
  BeginTenancy();
  FreeList& list = own[size_class];
  {
    const std::lock_guard lock(depot_mutex);
    depot[size_class].MoveTo(list, kBatch);
  }
  if (list.empty()) {
    const size_t stride = size_class * kStep;
    const size_t count = kSlabBytes / stride;
    char* const slab = FromMalloc(count * stride - kWord);
    for (size_t i = count; i-- > 0;) {
      ClassOf(slab + i * stride) = size_class;
      list.Push(slab + i * stride);
    }
  }
  return list.Pop();
}

// Without this, a thread that frees what another allocates would hoard it all.
[[gnu::noinline]] void ShareSurplus(size_t size_class) {
  BeginTenancy();
  FreeList& list = own[size_class];
  if (list.size() <= most_kept) return;
  const std::lock_guard lock(depot_mutex);
  list.MoveTo(depot[size_class], kBatch);
}

}  // namespace

void* Allocate(size_t bytes) {
  if (bytes > kLargestSmall) return AllocateLarge(bytes);
  const size_t size_class = (kWord + bytes + kStep - 1) / kStep;
  FreeList& list = own[size_class];
  return list.empty() ? RefillAndPop(size_class) : list.Pop();
}

void Free(void* memory) noexcept {
  if (memory == nullptr) return;
  const size_t size_class = ClassOf(memory);
  if (size_class == kLargeClass) return CallFree(static_cast<char*>(memory) - kStep);
  own[size_class].Push(memory);
  if (own[size_class].size() > most_kept) ShareSurplus(size_class);
}

}  // namespace hlo::heap

// The forms for arrays and without exceptions call these.
// A sanitizer must see each block, and so keeps its own.
#if !defined(ABSL_HAVE_ADDRESS_SANITIZER) && !defined(ABSL_HAVE_THREAD_SANITIZER) && \
    !defined(ABSL_HAVE_MEMORY_SANITIZER) && !defined(ABSL_HAVE_LEAK_SANITIZER)
[[gnu::flatten]] void* operator new(size_t bytes) { return hlo::heap::Allocate(bytes); }
[[gnu::flatten]] void operator delete(void* memory) noexcept { hlo::heap::Free(memory); }
[[gnu::flatten]] void operator delete(void* memory, size_t) noexcept { hlo::heap::Free(memory); }
void* operator new(size_t bytes, std::align_val_t alignment) {
  return hlo::heap::CallMalloc([=] {
    void* memory = nullptr;
    const size_t multiple = std::max(static_cast<size_t>(alignment), sizeof(void*));
    return posix_memalign(&memory, multiple, bytes) == 0 ? memory : nullptr;
  });
}
void operator delete(void* memory, std::align_val_t) noexcept { hlo::heap::CallFree(memory); }
#endif
