// BodyReader's computations.

#include <algorithm>

#include "lib/support/byte_scan.h"
#include "parser/proto/body_reader.h"
#include "parser/proto/files.pb.h"
#include "parser/proto/names.h"

namespace hlo::proto {

void BodyReader::ReadComputation(std::string_view bytes) {
  try {
    ReadBody(bytes);
  } catch (const SyntaxError& error) {
    Refuse("in computation ", Mention{computation_name_},
           name_ ? StrCat(", instruction ", Mention{*name_}) : "", ": ", error.diagnostic.message);
  }
}

Computation* BodyReader::FindComputation(int64_t id) const {
  const auto found = computations_.find(id);
  return found != computations_.end() ? found->second : nullptr;
}

void BodyReader::ReadBody(std::string_view bytes) {
  using Proto = pb::HloComputationProto;
  int64_t id = 0;
  int64_t root_id = 0;
  std::string_view thread;
  computation_name_ = {};
  instruction_count_ = 0;
  for (FieldReader field(bytes); field.Next();) {
    switch (field.tag()) {
      case BytesTag(Proto::kInstructionsFieldNumber):
        ++instruction_count_;
        PrefetchOnePageAhead(field.bytes().data());
        break;
      case BytesTag(Proto::kNameFieldNumber):
        computation_name_ = Sanitized(field.bytes(), module_);
        break;
      case BytesTag(Proto::kExecutionThreadFieldNumber):
        thread = field.bytes();
        break;
      case IntTag(Proto::kIdFieldNumber):
        id = field.integer();
        break;
      case IntTag(Proto::kRootIdFieldNumber):
        root_id = field.integer();
        break;
      default:
        break;
    }
  }
  if (computation_name_.empty()) Refuse("it has no name");
  if (id < 0) Refuse("the id ", id, " is negative");
  if (FindComputation(id) != nullptr) Refuse("an earlier computation has the id ", id, " too");

  computation_ = module_.NewComputation(computation_name_);
  computation_->set_location(LocationOf(bytes));
  if (!thread.empty()) computation_->set_execution_thread(thread);
  ids_.Reset(instruction_count_);
  for (FieldReader field(bytes); field.Next();) {
    if (field.tag() == BytesTag(Proto::kInstructionsFieldNumber)) ReadInstruction(field.bytes());
  }
  name_.reset();

  RequireAllParameters(*computation_);
  if (ids_.Find(root_id) == IdIndex::kAbsent) Refuse("no instruction has the root_id ", root_id);
  computation_->set_root(Resolve(root_id, "root"));
  if (const auto found = sequences_.find(id); found != sequences_.end()) {
    ReadSequence(found->second);
  }
  Join();
  OrderByIds();
  computations_.emplace(id, computation_);
}

// The module renames what it cannot tell apart, such as `x` and `x.0`, but a proto's names stay.
void BodyReader::Join() {
  std::vector<std::string_view> written;
  if (!names_.has_unique_names()) {
    for (const Instruction* instruction : computation_->instructions()) {
      written.push_back(instruction->name());
    }
  }
  names_.AddComputation(computation_);
  const auto restore = [this](auto& named, std::string_view name) {
    if (SameText(named.name(), name)) return;
    named.set_name(name);
    names_may_clash_ = true;
  };
  restore(*computation_, computation_name_);
  for (uint32_t id = 0; id < written.size(); ++id)
    restore(*computation_->instruction(id), written[id]);
}

void BodyReader::ReadSequence(absl::Span<const int64_t> ids) {
  std::vector<bool> has_run(computation_->id_bound());
  std::vector<Instruction*> sequence;
  sequence.reserve(has_run.size());
  for (const int64_t id : ids) {
    const uint32_t position = ids_.Find(id);
    if (position == IdIndex::kAbsent) Refuse("the schedule has the unknown id ", id);
    Instruction* instruction = sequence.emplace_back(computation_->instruction(position));
    name_ = instruction->name();
    if (has_run[position]) Refuse("the schedule has it twice");
    for (const InstructionSpan inputs :
         {instruction->operands(), instruction->control_predecessors()}) {
      for (const Instruction* input : inputs) {
        if (!has_run[input->id()]) Refuse("the schedule runs it before ", Mention{input->name()});
      }
    }
    has_run[position] = true;
    name_.reset();
  }
  if (sequence.size() != has_run.size()) {
    const auto missing = std::find(has_run.begin(), has_run.end(), false) - has_run.begin();
    name_ = computation_->instruction(missing)->name();
    Refuse("the schedule lacks it");
  }
  computation_->set_schedule(std::move(sequence));
}

// The order of creation is that of the ids, while the order of users is that of the file.
void BodyReader::OrderByIds() {
  const std::vector<uint32_t>& ids = ids_.local_ids();
  if (std::is_sorted(ids.begin(), ids.end())) return;
  std::vector<uint64_t> keys(ids.size());
  for (size_t i = 0; i < ids.size(); ++i) keys[i] = uint64_t{ids[i]} << 32 | i;
  std::sort(keys.begin(), keys.end());
  std::vector<Instruction*> order;
  order.reserve(keys.size());
  for (const uint64_t key : keys) order.push_back(computation_->instruction(key & UINT32_MAX));
  computation_->SetCreationOrder(order);
}

Instruction* BodyReader::Resolve(int64_t id, std::string_view role) const {
  const uint32_t position = ids_.Find(id);
  if (position == IdIndex::kAbsent) {
    Refuse("its ", role, " has the id ", id, ", which no earlier instruction here has");
  }
  return computation_->instruction(position);
}

Location BodyReader::LocationOf(std::string_view bytes) const {
  return {static_cast<uint32_t>(bytes.data() - module_.source()->text().data())};
}

}  // namespace hlo::proto
