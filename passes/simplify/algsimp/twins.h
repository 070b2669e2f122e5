// Makes a rule's value as small as it can be before it is priced.

#pragma once

#include "absl/container/flat_hash_map.h"
#include "lib/build/value.h"

namespace hlo::algsimp {

class Twins {
 public:
  explicit Twins(bool is_after_backend) : is_after_backend_(is_after_backend) {}

  // `value`, which is to replace `root`, with each operation in its normal form, and with the
  // instructions that the computation has already in the place of equal operations.
  Value Reuse(const Value& value, const Instruction& root);
  // Lets later values use a constant that was just built.
  void NoteConstant(Instruction* constant);

 private:
  Value Reuse(const Value& value);
  Value WithReusedOperands(const Value& value);
  bool MayReuse();
  Instruction* Find(const Value::Node& node);

  const bool is_after_backend_;
  const Instruction* root_ = nullptr;
  // For one value: those of its parts that occur twice, each with what it has become.
  absl::flat_hash_map<const void*, Value> shared_;
  // Of one computation, made on first use: its one-element constants by their hash.
  const Computation* indexed_ = nullptr;
  absl::flat_hash_map<size_t, Instruction*> constants_;
  bool has_borders_ = false;
};

}  // namespace hlo::algsimp
