// Bump allocation for objects that die together.

#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <string_view>
#include <type_traits>
#include <vector>

namespace hlo {

class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Uninitialised memory, aligned for pointers.
  void* Allocate(size_t bytes) {
    bytes = (bytes + kAlignment - 1) & ~(kAlignment - 1);
    if (static_cast<size_t>(end_ - next_) < bytes) AddBlock(bytes);
    void* memory = next_;
    next_ += bytes;
    return memory;
  }

  template <typename T>
  T* AllocateArray(size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    return static_cast<T*>(Allocate(count * sizeof(T)));  // NOLINT(bugprone-sizeof-expression)
  }

  // Its destructor runs only if it is passed to DestroyAtEnd.
  template <typename T>
  T* New(const T& value) {
    static_assert(alignof(T) <= kAlignment);
    return new (Allocate(sizeof(T))) T(value);
  }

  template <typename T>
  void DestroyAtEnd(T* object) {
    AddCleanup({object, [](void* erased) { static_cast<T*>(erased)->~T(); }});
  }

  // Runs those destructors now.
  void DestroyObjects();

  // Logarithmic in the number of blocks.
  bool Contains(const void* address) const;

  std::string_view Copy(std::string_view text) {
    char* copy = AllocateArray<char>(text.size());
    std::copy(text.begin(), text.end(), copy);
    return {copy, text.size()};
  }

 private:
  static constexpr size_t kAlignment = 8;

  struct Block {
    void* memory = nullptr;
    size_t size = 0;
    std::align_val_t alignment = {};
  };

  struct Cleanup {
    void* object;
    void (*destroy)(void* object);
  };

  void AddBlock(size_t bytes);
  void AddCleanup(Cleanup cleanup);
  std::vector<Block>::const_iterator FirstBlockAfter(const void* address) const;

  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t reserved_ = 0;
  std::vector<Block> blocks_;  // By address.
  std::vector<Cleanup> cleanups_;
};

}  // namespace hlo
