#include "parser/retired.h"

#include "parser/scanner.h"

namespace hlo {
namespace retired_table {

using enum RetiredKind;
using enum Upgrade;

// One more kind has no row: an `OP-update` or `OP-done` that repeats the attributes of its OP.
// clang-format off
constexpr RetiredSpelling kRows[] = {
    {kOpcode, "all-reduce-scatter", kRename, "reduce-scatter"},
    {kOpcode, "trace", kDelete, "delete it"},
    {kOpcode, "equal-to", kRefuse, "write compare(a, b), direction=EQ"},
    {kOpcode, "not-equal-to", kRefuse, "write compare(a, b), direction=NE"},
    {kOpcode, "greater-than", kRefuse, "write compare(a, b), direction=GT"},
    {kOpcode, "greater-than-or-equal-to", kRefuse, "write compare(a, b), direction=GE"},
    {kOpcode, "less-than", kRefuse, "write compare(a, b), direction=LT"},
    {kOpcode, "less-than-or-equal-to", kRefuse, "write compare(a, b), direction=LE"},
    {kOpcode, "cross-replica-sum", kRefuse, "write all-reduce"},
    {kOpcode, "tuple-select", kRefuse, "write a select for each element, or a conditional"},

    {kAttribute, "async_group_id", kDelete, "", Opcode::kAsyncStart},
    {kAttribute, "async_thread_name", kRename, "async_execution_thread", Opcode::kAsyncStart},
    {kAttribute, "operation_queue_id", kDelete, ""},
    {kAttribute, "wait_on_operation_queues", kDelete, ""},
    {kAttribute, "is_cross_program_prefetch", kZeroIfTrue, "cross_program_prefetch_index", Opcode::kCopyStart},
    {kAttribute, "all_reduce_id", kRefuse, "write channel_id"},
    {kAttribute, "opaque", kRefuse, "write backend_config"},
    {kAttribute, "outer_dimension_partitions", kRefuse,
     R"(write backend_config={"outer_dimension_partitions":["2","4"]} for {2,4})"},
    {kAttribute, "sparsity", kRefuse, "XLA has no sparse dot any more, so write a dense one", Opcode::kDot},
    {kAttribute, "to_apply", kRefuse,
     "write largest=true for a comparison by GT, largest=false for LT, and otherwise a sort and a slice", Opcode::kTopK},

    {kMetadataField, "preserve_layout", kDelete, ""},
    {kLayoutField, "P", kDelete, ""},

    {kValue, "packed_nibble", kRefuse, "use s4 or u4 operands"},
    {kValue, "@mesh", kRefuse, "write the mesh without '@' and its axes in quotes, as in mesh['x'=2,'y'=4]"},
};
// clang-format on

}  // namespace retired_table

const RetiredSpelling* FindRetired(RetiredKind kind, std::string_view word,
                                   std::optional<Opcode> owner) {
  for (const RetiredSpelling& row : retired_table::kRows) {
    if (row.kind == kind && row.word == word && (!row.owner || row.owner == owner)) return &row;
  }
  return nullptr;
}

void FailAsRetired(const RetiredSpelling& retired, Location location) {
  FailAt(location, Mention{retired.word}, " is a retired spelling from an old version of XLA; ",
         retired.today);
}

void FailIfRetired(RetiredKind kind, std::string_view word, Location location) {
  if (const RetiredSpelling* retired = FindRetired(kind, word)) FailAsRetired(*retired, location);
}

std::string_view AdviceOnMissing(std::string_view attribute) {
  return attribute == "num_carries"
             ? "; for a dump of jaxlib 0.9.0, write num_carries= with half the number of operands"
             : "";
}

}  // namespace hlo
