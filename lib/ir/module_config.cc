#include "lib/ir/module_config.h"

#include <utility>

namespace hlo {
namespace {

void PrintDebugRecord(const DebugAttributes::Record& record, Output& out) {
  char before = '{';
  const auto key = [&](std::string_view name) -> Output& {
    return out << std::exchange(before, ',') << name << '=';
  };
  if (record.log_mode) key("log_mode") << *record.log_mode;
  if (record.callback_id != 0) key("callback_id") << record.callback_id;
  if (record.partitioned) key("partitioned") << record.partitioned;
  // A record without any field would not read back.
  if (record.op_id != 0 || before == '{') key("op_id") << record.op_id;
  out << '}';
}

}  // namespace

void Print(const DebugAttributes& attributes, Output& out) {
  PrintOriginLeaf(attributes.value, out);
  out << ":(";
  PrintJoined(attributes.records, ",", out,
              [&](const DebugAttributes::Record& record) { PrintDebugRecord(record, out); });
  out << ')';
}

}  // namespace hlo
