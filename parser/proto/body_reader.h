// Builds the computations of a module from their bytes. Each instruction becomes a Draft, as in
// text, so both formats go through the same rules (parser/draft.h).

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "lib/ir/assembler.h"
#include "lib/ir/module.h"
#include "parser/async_chains.h"
#include "parser/draft.h"
#include "parser/frame_tables.h"
#include "parser/proto/attributes.h"
#include "parser/proto/id_index.h"
#include "parser/proto/shapes.h"

namespace hlo::proto {

// By the id of a computation.
using Sequences = absl::flat_hash_map<int64_t, absl::Span<const int64_t>>;

class BodyReader {
 public:
  // All bytes that it is given lie in the module's source.
  BodyReader(Module& module, ShapeCache& shapes, WrittenFrameTables& frames,
             const Payloads& payloads, const Sequences& sequences)
      : module_(module),
        shapes_(shapes),
        frames_(frames),
        payloads_(payloads),
        sequences_(sequences),
        names_(module) {}

  // Adds an HloComputationProto to the module, with its sequence if it has one. An error names the
  // computation and the instruction.
  void ReadComputation(std::string_view bytes);

  // Null if none has the id.
  Computation* FindComputation(int64_t id) const;
  // False if no two names can be the same.
  bool names_may_clash() const { return names_may_clash_; }

 private:
  // The fields that most instructions have. The others are gathered in `other_fields_`.
  struct CommonFields {
    // As for a Draft, a default constructor would be slow.
    explicit CommonFields(Location start) : location(start) {}

    Location location;
    std::string_view opcode;
    int64_t id = 0;
    int64_t parameter_number = 0;
    int64_t channel_id = 0;
    std::optional<std::string_view> shape;
    std::optional<std::string_view> literal;
    std::optional<std::string_view> sharding;
    std::optional<std::string_view> backend_config_payload;
    std::string_view metadata;
    std::string_view frontend_attributes;
    std::string_view backend_config;
  };

  // What the other fields mean for one opcode.
  struct Details {
    WrittenAttributes written;
    Annotations annotations;
  };

  // computation_reader.cc.
  void ReadBody(std::string_view bytes);
  void Join();
  void ReadSequence(absl::Span<const int64_t> ids);
  void OrderByIds();
  Instruction* Resolve(int64_t id, std::string_view role) const;
  Location LocationOf(std::string_view bytes) const;

  // instruction_reader.cc.
  void ReadInstruction(std::string_view bytes);
  CommonFields SplitFields(std::string_view bytes);
  Opcode ReadOpcode(std::string_view name);
  const Details& ReadDetails(Opcode opcode);
  const Details& ReadNewDetails(Opcode opcode);
  void PlaceCallees(Draft& draft) const;
  void CheckParameterNumber(int64_t number) const;
  const Literal* ReadConstant(const CommonFields& fields, const Shape& shape);
  void Annotate(Instruction& instruction, const CommonFields& fields, const Details& details);

  Module& module_;
  ShapeCache& shapes_;
  WrittenFrameTables& frames_;
  const Payloads& payloads_;
  const Sequences& sequences_;
  internal::Assembler names_;
  AsyncChains async_chains_;
  absl::flat_hash_map<int64_t, Computation*> computations_;
  bool names_may_clash_ = false;

  BytesCache<Details> details_;
  Arena details_keys_;
  pb::HloInstructionProto details_proto_;
  BytesCache<const Metadata*> metadata_;
  BytesCache<const Literal*> literals_;
  BytesCache<Interned<Sharding>> shardings_;
  BytesCache<Interned<FrontendAttributes>> frontend_attributes_;
  BytesCache<std::string_view> backend_config_payloads_;

  // The computation that is being read. Until its end, an instruction's id() is its position.
  Computation* computation_ = nullptr;
  std::string_view computation_name_;
  int64_t instruction_count_ = 0;
  IdIndex ids_;

  // The instruction that is being read.
  std::optional<std::string_view> name_;
  std::vector<Instruction*> operands_;
  std::vector<Instruction*> predecessors_;
  std::vector<Computation*> callees_;
  Output other_fields_;
};

}  // namespace hlo::proto
