#include "tools/python/shared_module.h"

#include "tools/python/unlocked.h"

namespace hlo::python {

SharedModule::Reading::Reading(SharedModule& shared) : shared_(shared) {
  shared_.RequireNoEditor();
  ++shared_.readers_;
}

SharedModule::Editing::Editing(SharedModule& shared) : shared_(shared) {
  {
    const Reading original(shared_);
    if (shared_.readers_ == 1) backup_ = WithoutGil([&] { return original->Clone(); });
  }
  if (backup_ == nullptr || shared_.readers_ != 0) {
    Raise(Error("the module is being read, so it cannot be edited; give each thread a copy()"));
  }
  shared_.ForgetAnalyses();
  shared_.editor_ = std::this_thread::get_id();
}

SharedModule::Editing::~Editing() {
  shared_.ForgetAnalyses();
  shared_.editor_.reset();
  if (backup_ == nullptr) return;
  shared_.module_ = std::move(backup_);
  ++shared_.generation_;
}

const Module& SharedModule::Peek() const {
  if (editor_ && editor_ != std::this_thread::get_id()) {
    Raise(Error("another thread is editing the module; give each thread a copy()"));
  }
  return *module_;
}

void SharedModule::RequireNoEditor() const {
  Peek();
  if (editor_) Raise(Error("while a pass runs, only single instructions can be looked at"));
}

Provenance SharedModule::ProvenanceOf(const Instruction& instruction) {
  if (!sources_) sources_.emplace(*module_);
  return sources_->Of(instruction);
}

}  // namespace hlo::python
