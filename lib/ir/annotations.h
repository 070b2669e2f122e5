// The attributes that an instruction of any opcode can have, each with its text form.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lib/support/interned.h"
#include "lib/types/float_text.h"
#include "lib/types/shape.h"
#include "lib/types/sharding.h"

namespace hlo {

// The fields of metadata that few instructions have, or many share.
struct MetadataDetails {
  std::string op_type;
  std::vector<int64_t> profile_type;
  std::string deduplicated_name;
  std::optional<std::string> payload;
  std::string unknown_fields;  // As written, with ParseOptions::allow_unknown.
  std::string proto_fields;    // Those of a proto that text lacks, serialized.
};

namespace internal {

// Which module's storage an object lies in. A copy lies in none.
struct Home {
  Home() = default;
  Home(const Home& /*other*/) {}
  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it takes nothing from the other.
  Home& operator=(const Home& /*other*/) { return *this; }

  const void* storage = nullptr;
};

}  // namespace internal

// Where an instruction came from in the user's program. The strings are views, which Module::Save
// and Instruction::set_metadata copy.
struct Metadata {
  // XLA leaves out metadata that has only positions in it.
  bool is_printed() const {
    return !op_name.empty() || !source_file.empty() || !scheduling_name.empty() ||
           stack_frame_id != 0 ||
           (details &&
            (!details->op_type.empty() || details->payload || !details->unknown_fields.empty()));
  }

  std::string_view op_name;
  std::string_view source_file;
  int32_t source_line = 0;
  int32_t source_end_line = 0;
  int32_t source_column = 0;
  int32_t source_end_column = 0;
  int32_t stack_frame_id = 0;
  std::string_view scheduling_name;
  Interned<MetadataDetails> details;  // Null if none of them was written.
  internal::Home home = {};
};

struct FrontendAttributes {
  std::map<std::string, std::string, std::less<>> values;
};

struct Statistics {
  int64_t visualizing_index = 0;
  std::vector<std::pair<std::string, double>> values;
};

// The instruction of the unoptimized program that a value stands for: a tree like its shape.
struct Origin {
  enum class Kind : uint8_t { kLeaf, kTuple, kSyntheticCall };

  Kind kind = Kind::kLeaf;
  std::string name;  // kLeaf; empty if unknown.
  ShapeIndex index;
  std::vector<Origin> elements;  // kTuple.
};

// What this release does not know about an instruction, kept as it was written.
struct UnknownSyntax {
  std::string opcode;      // Empty if the opcode is known.
  std::string attributes;  // `, key=value` for each.
  // The computations that `attributes` names are the instruction's last callees.
  int64_t callee_count = 0;
};

// All that is rare. A null handle is an absent attribute.
struct Annotations {
  friend bool operator==(const Annotations&, const Annotations&) = default;

  Interned<Sharding> sharding;
  Interned<FrontendAttributes> frontend_attributes;
  Interned<Statistics> statistics;
  Interned<Origin> origin;
  Interned<UnknownSyntax> unknown;
  // The fields of a proto that this release does not know, serialized. They are written again.
  Interned<std::string> proto_fields;
  std::string_view backend_config;  // Instruction::set_annotations copies it.
};

// Prints as it stands if it would be read as one raw dictionary, and as a string otherwise.
struct DictionaryOrString {
  std::string_view text;
};

// The length of the raw dictionary that `text` starts with, or 0 if its braces do not close.
size_t RawDictionaryLength(std::string_view text);

// The fields alone, without braces.
void Print(const Metadata& metadata, Output& out);
void Print(const FrontendAttributes& attributes, Output& out);
void Print(const Statistics& statistics, Output& out, Fidelity fidelity = Fidelity::kExact);
void Print(const Origin& origin, Output& out);
// `{"name" {index}}`.
void PrintOriginLeaf(const Origin& leaf, Output& out);
// These two only tell values apart; the printer places the parts.
void Print(const MetadataDetails& details, Output& out);
void Print(const UnknownSyntax& unknown, Output& out);
void Print(DictionaryOrString value, Output& out);

}  // namespace hlo
