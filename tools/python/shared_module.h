// A module that Python holds, and the handles into it.
//
// Any Python thread may use either at any time, also from inside a pass or a signal handler. So
// each use goes through a guard, which raises rather than let an edit meet another use. Guards are
// made and dropped with the GIL, which is all the locking that they need.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <thread>

#include "lib/analysis/source_map.h"
#include "lib/ir/module.h"
#include "tools/python/convert.h"

namespace hlo::python {

// The module is valid whenever nobody edits it.
class SharedModule {
 public:
  explicit SharedModule(std::unique_ptr<Module> module) : module_(std::move(module)) {}

  // For work on the whole module, with or without the GIL.
  class Reading {
   public:
    explicit Reading(SharedModule& shared);
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;
    ~Reading() { --shared_.readers_; }

    const Module& operator*() const { return *shared_.module_; }
    const Module* operator->() const { return shared_.module_.get(); }

   private:
    SharedModule& shared_;
  };

  // All or nothing: unless it is committed, the module goes back to what it was.
  class Editing {
   public:
    explicit Editing(SharedModule& shared);
    Editing(const Editing&) = delete;
    Editing& operator=(const Editing&) = delete;
    ~Editing();

    Module& operator*() const { return *shared_.module_; }
    void Commit() { backup_.reset(); }

   private:
    SharedModule& shared_;
    std::unique_ptr<Module> backup_;
  };

  // For a look at single instructions, which a pass may take too. No Python code may run while the
  // result is in use, as another thread might then start to edit.
  const Module& Peek() const;
  Provenance ProvenanceOf(const Instruction& instruction);
  // A pass calls this when it has edited, before Python code runs again.
  void ForgetAnalyses() { sources_.reset(); }

  bool is_being_edited() const { return editor_.has_value(); }
  // Rises when the module is put back, which frees all that handles point at.
  uint64_t generation() const { return generation_; }

 private:
  void RequireNoEditor() const;

  std::unique_ptr<Module> module_;
  std::optional<SourceMap> sources_;
  std::optional<std::thread::id> editor_;
  int64_t readers_ = 0;
  uint64_t generation_ = 0;
};

using SharedModulePtr = std::shared_ptr<SharedModule>;

// To an Instruction or a Computation. It keeps the module alive.
template <typename T>
class Handle {
 public:
  Handle(SharedModulePtr owner, T* target)
      : owner_(std::move(owner)), generation_(owner_->generation()), target_(target) {}

  // These raise if it is stale, and are as brief as SharedModule::Peek.
  T& operator*() const {
    if (is_stale()) {
      Raise(Error("it has been removed from its module, or a failed run has reset the module"),
            "StaleHandleError");
    }
    return *target_;
  }
  T* operator->() const { return &**this; }

  bool is_stale() const {
    owner_->Peek();
    return generation_ != owner_->generation() || !IsInModule(*target_);
  }
  const SharedModulePtr& owner() const { return owner_; }
  size_t Hash() const { return std::hash<T*>()(target_); }
  friend bool operator==(const Handle&, const Handle&) = default;

  template <typename U>
  Handle<U> To(U* other) const {
    return {owner_, other};
  }

 private:
  static bool IsInModule(const Computation& computation) { return computation.is_in_module(); }
  static bool IsInModule(const Instruction& instruction) {
    return !instruction.is_removed() && IsInModule(*instruction.parent());
  }

  SharedModulePtr owner_;
  uint64_t generation_;
  T* target_;
};

using InstructionHandle = Handle<Instruction>;
using ComputationHandle = Handle<Computation>;

template <typename T>
std::vector<Handle<T>> HandlesTo(const SharedModulePtr& owner, absl::Span<T* const> targets) {
  std::vector<Handle<T>> handles;
  handles.reserve(targets.size());
  for (T* target : targets) handles.emplace_back(owner, target);
  return handles;
}

}  // namespace hlo::python
