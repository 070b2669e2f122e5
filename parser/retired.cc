#include "parser/retired.h"

#include "parser/scanner.h"

namespace hlo {
namespace {

struct RetiredSpelling {
  RetiredKind kind;
  std::string_view word;
  std::string_view way_out;
};

constexpr RetiredSpelling kRetiredSpellings[] = {
    {RetiredKind::kOpcode, "equal-to", "write compare(a, b), direction=EQ"},
    {RetiredKind::kOpcode, "not-equal-to", "write compare(a, b), direction=NE"},
    {RetiredKind::kOpcode, "greater-than", "write compare(a, b), direction=GT"},
    {RetiredKind::kOpcode, "greater-than-or-equal-to", "write compare(a, b), direction=GE"},
    {RetiredKind::kOpcode, "less-than", "write compare(a, b), direction=LT"},
    {RetiredKind::kOpcode, "less-than-or-equal-to", "write compare(a, b), direction=LE"},
    {RetiredKind::kOpcode, "cross-replica-sum", "write all-reduce"},
    {RetiredKind::kOpcode, "tuple-select", "write a select for each element, or a conditional"},
    {RetiredKind::kAttribute, "all_reduce_id", "write channel_id"},
    {RetiredKind::kAttribute, "opaque", "write backend_config"},
    {RetiredKind::kAttribute, "is_cross_program_prefetch", "write cross_program_prefetch_index=0"},
    {RetiredKind::kAttribute, "async_group_id", "delete it"},
    {RetiredKind::kAttribute, "sparsity", "XLA has no sparse dot any more, so write a dense one"},
    {RetiredKind::kValue, "packed_nibble", "use s4 or u4 operands"},
};

}  // namespace

void FailIfRetired(RetiredKind kind, std::string_view word, Location location) {
  for (const RetiredSpelling& retired : kRetiredSpellings) {
    if (retired.kind == kind && retired.word == word) {
      FailAt(location, Mention{word}, " is a retired spelling from an old version of XLA; ",
             retired.way_out);
    }
  }
}

}  // namespace hlo
