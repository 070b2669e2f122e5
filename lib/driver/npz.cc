#include "lib/driver/npz.h"

#include <minizip/unzip.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <map>
#include <memory>
#include <string_view>
#include <system_error>
#include <utility>

#include "lib/eval/npy.h"

namespace hlo {
namespace {

// The arrays that the parameters hold, and the keys that lead to them.
class ArgumentSlots {
 public:
  struct Slot {
    const Instruction* parameter;
    Shape shape;
    Literal value = {};
  };

  explicit ArgumentSlots(const Computation& entry) : entry_(entry) {
    for (const Instruction* parameter : entry.parameters()) {
      if (parameter->shape().is_array()) AddNames(*parameter);
      parameter->shape().ForEachLeaf([&](Shape leaf, const ShapeIndex& /*index*/) {
        if (leaf.is_array()) slots_.push_back({parameter, leaf});
      });
    }
  }

  absl::StatusOr<Slot*> Find(std::string_view key) {
    const auto named = by_name_.find(key);
    const size_t position = named != by_name_.end() ? named->second : PositionIn(key);
    if (position >= slots_.size()) {
      return Error("the key ", Quoted{key}, " names none of the ", slots_.size(), " arrays that '",
                   entry_.name(), "' takes; use the parameters' names, or savez(file, *arrays)");
    }
    if (slots_[position].value.shape()) {
      return Error("the key ", Quoted{key}, " is the second for the parameter '",
                   slots_[position].parameter->name(), "'");
    }
    return &slots_[position];
  }

  absl::StatusOr<std::vector<Literal>> Arguments() const {
    for (const Slot& slot : slots_) {
      if (slot.value.shape()) continue;
      return Error("no array is given for the parameter '", slot.parameter->name(),
                   "', under that name or as arr_", &slot - slots_.data());
    }
    std::vector<Literal> arguments;
    size_t next = 0;
    for (const Instruction* parameter : entry_.parameters()) {
      arguments.push_back(Assemble(parameter->shape(), next));
    }
    return arguments;
  }

 private:
  static constexpr size_t kNoSlot = SIZE_MAX;

  static size_t PositionIn(std::string_view key) {
    for (const std::string_view prefix : {"arr_", "arg_", "arg"}) {
      if (!key.starts_with(prefix)) continue;
      size_t position = kNoSlot;
      const char* end = key.data() + key.size();
      if (std::from_chars(key.data() + prefix.size(), end, position).ptr == end) return position;
    }
    return kNoSlot;
  }

  // A name that two parameters share leads to neither, unless it is the full name of one.
  void AddNames(const Instruction& parameter) {
    const std::string_view name = parameter.name();
    const size_t last = name.find_last_not_of("0123456789");
    const std::string_view stem =
        last < name.size() && name[last] == '.' ? name.substr(0, last) : name;
    const Metadata* metadata = parameter.metadata();
    by_name_[name] = slots_.size();
    for (const std::string_view other : {stem, metadata != nullptr ? metadata->op_name : name}) {
      size_t& position = by_name_.try_emplace(other, slots_.size()).first->second;
      if (position < slots_.size() && slots_[position].parameter->name() != other)
        position = kNoSlot;
    }
  }

  Literal Assemble(Shape shape, size_t& next) const {
    if (shape.is_array()) return slots_[next++].value;
    if (!shape.is_tuple()) return Literal::Zeros(shape);
    std::vector<Literal> elements;
    for (const Shape element : shape.elements()) elements.push_back(Assemble(element, next));
    return Literal::Tuple(std::move(elements));
  }

  const Computation& entry_;
  std::vector<Slot> slots_;
  std::map<std::string_view, size_t> by_name_;
};

absl::Status DamagedArchive() { return Error("not a .npz file, or a damaged one"); }

absl::StatusOr<std::string> KeyOfCurrentMember(unzFile archive) {
  char name[1 << 10] = {};
  if (unzGetCurrentFileInfo64(archive, nullptr, name, sizeof(name) - 1, nullptr, 0, nullptr, 0) !=
      UNZ_OK) {
    return DamagedArchive();
  }
  std::string key = name;
  if (key.ends_with(".npy")) key.resize(key.rfind('.'));
  return key;
}

absl::StatusOr<Literal> ReadCurrentMember(unzFile archive, Shape shape) {
  if (unzOpenCurrentFile(archive) != UNZ_OK) return DamagedArchive();
  absl::StatusOr<Literal> value =
      ReadNpy(shape, [&](absl::Span<char> block) -> absl::StatusOr<size_t> {
        const int count =
            unzReadCurrentFile(archive, block.data(), static_cast<unsigned>(block.size()));
        if (count < 0) return DamagedArchive();
        return static_cast<size_t>(count);
      });
  if (unzCloseCurrentFile(archive) != UNZ_OK) return DamagedArchive();  // By its checksum.
  return value;
}

absl::StatusOr<std::vector<Literal>> ReadMembers(unzFile archive, const Computation& entry) {
  if (archive == nullptr) return DamagedArchive();
  ArgumentSlots slots(entry);
  for (int step = unzGoToFirstFile(archive); step != UNZ_END_OF_LIST_OF_FILE;
       step = unzGoToNextFile(archive)) {
    if (step != UNZ_OK) return DamagedArchive();
    HLO_ASSIGN_OR_RETURN(const std::string key, KeyOfCurrentMember(archive));
    HLO_ASSIGN_OR_RETURN(ArgumentSlots::Slot* const slot, slots.Find(key));
    absl::StatusOr<Literal> value = ReadCurrentMember(archive, slot->shape);
    if (!value.ok()) {
      return Error(Quoted{key}, ", for '", slot->parameter->name(),
                   "': ", MessageOf(value.status()));
    }
    slot->value = *std::move(value);
  }
  return slots.Arguments();
}

}  // namespace

absl::StatusOr<std::vector<Literal>> ReadNpzArguments(const std::string& path,
                                                      const Computation& entry) {
  if (access(path.c_str(), R_OK) != 0) {
    return Error("cannot read ", path, ": ", std::generic_category().message(errno));
  }
  const std::unique_ptr<void, int (*)(unzFile)> archive(unzOpen64(path.c_str()), unzClose);
  absl::StatusOr<std::vector<Literal>> arguments = ReadMembers(archive.get(), entry);
  if (!arguments.ok()) return Error(path, ": ", MessageOf(arguments.status()));
  return arguments;
}

}  // namespace hlo
