#include "lib/driver/replay.h"

#include <algorithm>

#include "lib/support/diagnostic.h"
#include "lib/types/literal_text.h"
#include "lib/validate/tolerance.h"
#include "lib/validate/values.h"

namespace hlo {

const RecordedRun* FindRecordedRun(const Module& module) {
  const ProtoRemains* remains = module.config().proto_remains.get();
  return remains != nullptr && remains->run ? &*remains->run : nullptr;
}

absl::StatusOr<std::vector<Literal>> RecordedArguments(const Module& module) {
  const RecordedRun* run = FindRecordedRun(module);
  if (run == nullptr) return std::vector<Literal>();
  const Computation& entry = *module.entry();
  if (run->arguments.size() != entry.parameter_count()) {
    return ToStatus(module.source(),
                    {{Location(), StrCat("the snapshot has ", run->arguments.size(),
                                         " arguments, but the number of parameters of '",
                                         entry.name(), "' is ", entry.parameter_count())}});
  }
  for (const Instruction* parameter : entry.parameters()) {
    const Shape recorded = run->arguments[parameter->parameter_number()].shape();
    if (Compatible(recorded, parameter->shape())) continue;
    return ErrorAt(*parameter, "the snapshot's argument has the shape ",
                   recorded.ToStringWithoutLayout());
  }
  return run->arguments;
}

absl::Status CompareWithRecordedResult(const Module& module, const Literal& value,
                                       const ValidationOptions& options) {
  const RecordedRun* run = FindRecordedRun(module);
  if (run == nullptr || !run->result.shape()) return Error("no result was recorded");
  const Instruction& root = *module.entry()->root();
  // A snapshot lists the arrays of a result without the tuples around them.
  const std::vector<Literal> recorded = validate::LiveArrays(run->result);
  const std::vector<Literal> computed = validate::LiveArrays(value);
  const auto fits = [](const Literal& a, const Literal& b) {
    return Compatible(a.shape(), b.shape());
  };
  if (!std::equal(recorded.begin(), recorded.end(), computed.begin(), computed.end(), fits)) {
    return ErrorAt(root, "the snapshot's result has the shape ",
                   run->result.shape().ToStringWithoutLayout());
  }
  for (size_t i = 0; i < recorded.size(); ++i) {
    const auto place = validate::FindDifference(recorded[i], computed[i], options);
    if (!place) continue;
    Output message;
    message << "the result differs from the snapshot's: in array " << i << " at "
            << validate::IndexText(recorded[i].shape(), place->position) << " it is ";
    PrintElement(computed[i], place->position, message);
    message << ", but ";
    PrintElement(recorded[i], place->position, message);
    return ErrorAt(root, message.text(), " was recorded");
  }
  return absl::OkStatus();
}

}  // namespace hlo
