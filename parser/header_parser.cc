#include "parser/header_parser.h"

#include <algorithm>
#include <tuple>

#include "lib/print/printer.h"
#include "parser/annotation_parser.h"
#include "parser/value_parser.h"

namespace hlo {
namespace {

// Of entries with the same key, the first stays.
template <typename T, typename Key>
void SortAndKeepFirst(std::vector<T>& items, Key key) {
  std::stable_sort(items.begin(), items.end(),
                   [&](const T& a, const T& b) { return key(a) < key(b); });
  items.erase(std::unique(items.begin(), items.end(),
                          [&](const T& a, const T& b) { return key(a) == key(b); }),
              items.end());
}

template <typename T, typename Key>
void SortAndKeepLast(std::vector<T>& items, Key key) {
  std::reverse(items.begin(), items.end());
  SortAndKeepFirst(items, key);
}

// `(0, {1}`, which aliases and donors both start with.
BufferDonor ReadParameterPart(Scanner& in) {
  in.Expect('(');
  BufferDonor part = {.parameter = in.ReadInt()};
  in.Expect(',');
  part.index = ReadShapeIndex(in);
  return part;
}

std::vector<InputOutputAlias> ReadInputOutputAliases(Scanner& in) {
  std::vector<InputOutputAlias> aliases;
  in.ReadListWithTrailingComma('{', '}', [&] {
    ShapeIndex output = ReadShapeIndex(in);
    in.Expect(':');
    BufferDonor input = ReadParameterPart(in);
    bool must_alias = false;
    if (in.Eat(',')) {
      must_alias = in.EatWord("must-alias");
      if (!must_alias && !in.EatWord("may-alias")) in.Expected("'may-alias' or 'must-alias'");
    }
    in.Expect(')');
    aliases.push_back({std::move(output), input.parameter, std::move(input.index), must_alias});
  });
  return aliases;
}

std::vector<BufferDonor> ReadBufferDonors(Scanner& in) {
  std::vector<BufferDonor> donors;
  in.ReadListWithTrailingComma('{', '}', [&] {
    donors.push_back(ReadParameterPart(in));
    in.Expect(')');
  });
  return donors;
}

ProgramShape ReadEntryLayout(Scanner& in, ShapeReader& shapes) {
  ProgramShape layout;
  in.Expect('{');
  in.ReadListWithTrailingComma('(', ')', [&] { layout.parameters.push_back(shapes.Read(in)); });
  in.Expect("->");
  layout.result = shapes.Read(in);
  in.Expect('}');
  return layout;
}

std::vector<bool> ReadPropagationFlags(Scanner& in) {
  return in.Peek() == '{' ? ReadBools(in) : std::vector<bool>{in.ReadBool()};
}

std::vector<OriginRecovery> ReadRecoveryTable(Scanner& in, ReprintModule reprint) {
  std::vector<OriginRecovery> table;
  in.Expect('{');
  while (!in.Eat('}')) {
    OriginRecovery& entry = table.emplace_back();
    entry.old_value = ReadOriginLeaf(in);
    in.Expect(':');
    entry.new_value = ReadOriginLeaf(in);
    if (!in.Eat(',')) continue;
    const Location location = in.location();
    if (const absl::Status status = reprint(in.ReadString(), entry); !status.ok()) {
      FailAt(location, "the module in this string does not parse:\n", MessageOf(status));
    }
  }
  return table;
}

DebugAttributes::Record ReadDebugRecord(Scanner& in) {
  enum Key : size_t { kLogMode, kCallbackId, kPartitioned, kOpId };
  constexpr std::string_view kKeys[] = {"log_mode", "callback_id", "partitioned", "op_id"};
  DebugAttributes::Record record;
  uint32_t seen = 0;
  in.Expect('{');
  do {
    const size_t key = in.ReadKeyOf(kKeys, "a record of debug_attributes", seen);
    if (key == kLogMode) record.log_mode = ReadLogMode(in);
    if (key == kCallbackId) record.callback_id = in.ReadInt();
    if (key == kPartitioned) record.partitioned = in.ReadBool();
    if (key == kOpId) record.op_id = in.ReadInt();
  } while (in.Eat(','));
  in.Expect('}');
  return record;
}

std::vector<DebugAttributes> ReadDebugAttributes(Scanner& in) {
  std::vector<DebugAttributes> table;
  in.ReadListWithTrailingComma('{', '}', [&] {
    DebugAttributes& entry = table.emplace_back();
    entry.value = ReadOriginLeaf(in);
    in.Expect(':');
    const auto read_record = [&] { entry.records.push_back(ReadDebugRecord(in)); };
    in.Peek() == '(' ? in.ReadList('(', ')', read_record) : read_record();
  });
  SortAndKeepLast(table,
                  [](const DebugAttributes& e) { return std::tie(e.value.name, e.value.index); });
  std::erase_if(table, [](const DebugAttributes& e) { return e.records.empty(); });
  return table;
}

Shape WithDescendingOrder(Shape shape) {
  return shape.MapArrays([](Shape array) {
    Layout layout = array.layout();
    layout.minor_to_major = Layout::Descending(array.rank()).minor_to_major;
    return array.WithLayout(layout);
  });
}

}  // namespace

ModuleConfig ReadHeaderAttributes(Scanner& in, ShapeReader& shapes, ReprintModule reprint) {
  ModuleConfig config;
  uint32_t seen = 0;
  std::vector<std::string_view> known;
  while (in.Eat(',')) {
    const std::string_view key = in.ReadKey();
    known.clear();
    const auto is = [&](std::string_view name) {
      known.push_back(name);
      if (key == name) in.NoteKey(key, known.size(), seen);
      return key == name;
    };
    if (is("entry_computation_layout")) {
      config.entry_computation_layout = ReadEntryLayout(in, shapes);
    } else if (is("is_scheduled")) {
      config.is_scheduled = in.ReadBool();
    } else if (is("input_output_alias")) {
      config.input_output_alias = ReadInputOutputAliases(in);
    } else if (is("buffer_donor")) {
      config.buffer_donors = ReadBufferDonors(in);
    } else if (is("alias_passthrough_params")) {
      config.alias_passthrough_params = in.ReadBool();
    } else if (is("allow_spmd_sharding_propagation_to_parameters")) {
      config.allow_spmd_sharding_propagation_to_parameters = ReadPropagationFlags(in);
    } else if (is("allow_spmd_sharding_propagation_to_output")) {
      config.allow_spmd_sharding_propagation_to_output = ReadPropagationFlags(in);
    } else if (is("replica_count")) {
      config.replica_count = in.ReadInt();
    } else if (is("num_partitions")) {
      config.num_partitions = in.ReadInt();
    } else if (is("frontend_attributes")) {
      config.frontend_attributes = ReadFrontendAttributes(in);
    } else if (is("origin_recovery_table")) {
      config.origin_recovery_table = ReadRecoveryTable(in, reprint);
    } else if (is("debug_attributes")) {
      config.debug_attributes = ReadDebugAttributes(in);
    } else {
      config.unknown_attributes +=
          StrCat(", ", key, '=', in.ReadUnknownValue(key, "a module's header", known));
    }
  }
  SortHeaderLists(config);
  return config;
}

void SortHeaderLists(ModuleConfig& config) {
  SortAndKeepFirst(config.input_output_alias,
                   [](const InputOutputAlias& a) { return std::tie(a.output_index); });
  SortAndKeepFirst(config.buffer_donors,
                   [](const BufferDonor& d) { return std::tie(d.parameter, d.index); });
  SortAndKeepLast(config.origin_recovery_table, [](const OriginRecovery& e) {
    return std::tie(e.old_value.name, e.old_value.index);
  });
}

void SetRecoveryModule(const Module& module, OriginRecovery& entry) {
  entry.module_text = ToString(module, {.async_sugar = true});
  std::string lossy = ToString(module, {.large_constants = false, .async_sugar = true});
  if (lossy != entry.module_text) entry.lossy_module_text = std::move(lossy);
}

void CompleteHeader(Module& module, bool reset_layouts) {
  ModuleConfig& config = module.mutable_config();
  const Shape result = module.entry()->root()->shape();
  for (const InputOutputAlias& alias : config.input_output_alias) {
    if (!result.Subshape(alias.output_index)) {
      FailAt(module.location(), "input_output_alias names the output ", alias.output_index,
             ", which the result ", result.ToStringWithoutLayout(), " does not have");
    }
  }

  ProgramShape& layout = config.entry_computation_layout;
  if (layout.result) return;
  layout = ProgramShapeOf(*module.entry());
  // A quirk of XLA: any of these attributes makes it forget the entry's dimension orders.
  if (reset_layouts || config.replica_count != 1 || config.num_partitions != 1 ||
      config.alias_passthrough_params ||
      !config.allow_spmd_sharding_propagation_to_parameters.empty() ||
      !config.allow_spmd_sharding_propagation_to_output.empty()) {
    for (Shape& parameter : layout.parameters) parameter = WithDescendingOrder(parameter);
    layout.result = WithDescendingOrder(layout.result);
  }
}

}  // namespace hlo
