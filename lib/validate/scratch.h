// Instructions that are made only to be evaluated: those of a module, at other sizes.

#pragma once

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/module.h"

namespace hlo::validate {

class Scratch {
 public:
  explicit Scratch(const Module& like);

  // `operation`, on operands of the given shapes, and with copies of its callees. Null if those
  // call anything in their turn. It lives as long as this does.
  const Instruction* Add(Operation operation, absl::Span<const Shape> operand_shapes);

 private:
  Computation* CopyOf(const Computation& reducer);

  std::unique_ptr<Module> module_;
  Computation* computation_;
  absl::flat_hash_map<const Computation*, Computation*> copies_;
};

}  // namespace hlo::validate
