// What a module's header says.

#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lib/ir/annotations.h"
#include "lib/ir/attribute_values.h"
#include "lib/types/shape.h"

namespace hlo {

struct ProgramShape {
  std::vector<Shape> parameters;
  Shape result;
};

struct InputOutputAlias {
  ShapeIndex output_index;
  int64_t parameter = 0;
  ShapeIndex parameter_index;
  bool must_alias = false;
};

struct BufferDonor {
  int64_t parameter = 0;
  ShapeIndex index;
  friend auto operator<=>(const BufferDonor&, const BufferDonor&) = default;
};

// How to get a value of the unoptimized program back from one that still exists.
struct OriginRecovery {
  Origin old_value;
  Origin new_value;
  std::string module_text;        // Printed; empty if the two are the same.
  std::string lossy_module_text;  // As XLA prints it by default; empty if that is the same text.
};

// How a value of the unoptimized program is to be logged at run time.
struct DebugAttributes {
  struct Record {
    std::optional<LogMode> log_mode;
    int64_t callback_id = 0;
    bool partitioned = false;
    int64_t op_id = 0;
  };

  Origin value;
  std::vector<Record> records;
};

// One entry of the header's `debug_attributes`.
void Print(const DebugAttributes& attributes, Output& out);

struct ProtoRemains;

struct ModuleConfig {
  bool is_scheduled = false;
  std::vector<InputOutputAlias> input_output_alias;  // Sorted by output index.
  std::vector<BufferDonor> buffer_donors;            // Sorted.
  bool alias_passthrough_params = false;
  // Passes do not change it. With a null result, it follows from the entry computation.
  ProgramShape entry_computation_layout;
  std::vector<bool> allow_spmd_sharding_propagation_to_parameters;
  std::vector<bool> allow_spmd_sharding_propagation_to_output;
  int64_t replica_count = 1;
  int64_t num_partitions = 1;
  Interned<FrontendAttributes> frontend_attributes;
  std::vector<OriginRecovery> origin_recovery_table;
  std::vector<DebugAttributes> debug_attributes;      // Sorted by value; each has a record.
  std::string unknown_attributes;                     // `, key=value` for each, as written.
  std::shared_ptr<const ProtoRemains> proto_remains;  // Null unless it was read from a proto.
};

}  // namespace hlo
