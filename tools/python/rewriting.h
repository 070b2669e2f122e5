// One call of a pass that is written in Python, and the values that it makes.
//
// A Value points at instructions, and C++ trusts a pass not to keep one or to close a cycle with
// it. Here both are checked: a value is of use only during the call that made it, and only from
// instructions that come before the one to replace.

#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "lib/build/value.h"
#include "tools/python/shared_module.h"

namespace hlo::python {

// What Python knows as a Value.
struct BoundValue {
  Value value;
  uint64_t call = 0;
};

class Rewriting {
 public:
  // What `function` gives for `target`, as Lower wants it.
  static Value Call(nb::handle function, const InstructionHandle& target);

  // From a Value, an Instruction, a number or a tuple of those; nothing for any other object. What
  // may not be used becomes a value that holds the error.
  static std::optional<Value> Import(nb::handle object);
  // It raises the error that `value` holds.
  static nb::object Export(const Value& value);
  // Import, for what a user's function returns.
  static Value ImportResult(nb::handle result);
  // It raises unless the replacement may use `instruction`.
  static Instruction& Usable(const InstructionHandle& instruction);

  Rewriting(const Rewriting&) = delete;
  Rewriting& operator=(const Rewriting&) = delete;

 private:
  explicit Rewriting(Instruction& target);
  ~Rewriting();

  static std::optional<Value> ImportOne(nb::handle object);
  static absl::Status CheckUsable(const InstructionHandle& instruction);
  bool DependsOn(const Instruction& instruction);
  Value RepeatedTarget();

  static inline thread_local Rewriting* innermost_ = nullptr;
  static inline uint64_t calls_ = 0;

  Instruction& target_;
  Rewriting* outer_;
  uint64_t call_ = ++calls_;
  Value repeated_target_;
  // A search from the target through operands, which goes only as far as it has been asked.
  absl::flat_hash_set<const Instruction*> reached_;
  std::deque<const Instruction*> frontier_;
};

}  // namespace hlo::python

// With these, the functions of lib/build can be bound as they are.
namespace nanobind::detail {

// NOLINTBEGIN(readability-identifier-naming): the names are nanobind's.
template <>
struct type_caster<hlo::Value> {
  NB_TYPE_CASTER(hlo::Value,
                 io_name("hlo_opt._native.Value | hlo_opt._native.Instruction | float | "
                         "tuple[hlo_opt._native.Value | hlo_opt._native.Instruction, ...]",
                         "hlo_opt._native.Value"))

  bool from_python(handle object, uint8_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    try {
      const std::optional<hlo::Value> imported = hlo::python::Rewriting::Import(object);
      value = imported.value_or(hlo::Value());
      return imported.has_value();
    } catch (const std::exception&) {
      return false;
    }
  }

  static handle from_cpp(const hlo::Value& result, rv_policy /*policy*/,
                         cleanup_list* /*cleanup*/) noexcept {
    try {
      return hlo::python::Rewriting::Export(result).release();
    } catch (python_error& error) {
      error.restore();
    } catch (const std::exception&) {
      PyErr_NoMemory();
    }
    return {};
  }
};

template <>
struct type_caster<hlo::IntSpan> {
  NB_TYPE_CASTER(hlo::IntSpan, make_caster<hlo::IntList>::Name)

  bool from_python(handle object, uint8_t flags, cleanup_list* cleanup) noexcept {
    const bool is_list = list.from_python(object, flags, cleanup);
    value = list.value;
    return is_list;
  }

  make_caster<hlo::IntList> list;
};
// NOLINTEND(readability-identifier-naming)

}  // namespace nanobind::detail
