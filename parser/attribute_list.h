// The grammar of the `, key=value` list that ends an instruction.

#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "lib/ir/module.h"
#include "parser/draft.h"
#include "parser/frame_tables.h"
#include "parser/scanner.h"
#include "parser/spelling_cache.h"

namespace hlo {

// How attributes refer to what is defined elsewhere in the text.
class References {
 public:
  virtual ~References() = default;

  // A computation's name, or a body that stands in its place.
  virtual void ReadCallee(CalleeRole role, Draft& draft) = 0;
  // The name of an earlier instruction in the same body.
  virtual void ReadPredecessor(Draft& draft) = 0;
  // A word that names a computation is taken for a call, so that no pass removes the callee.
  virtual void NoteUnknownWord(std::string_view word, Draft& draft) = 0;
};

class AttributeListReader {
 public:
  AttributeListReader(Scanner& in, Module& module, WrittenFrameTables& frames,
                      References& references)
      : in_(in), module_(module), frames_(frames), references_(references) {}

  [[gnu::always_inline]] void ReadInto(Draft& draft) {
    if (in_.Peek() == ',') ReadList(draft);
  }

 private:
  // What `key=value` was read as, for one opcode.
  struct KnownAttribute {
    Attributes::Entry entry;
    size_t field_index;
    std::optional<Attributes> alone;  // Made when it is first needed.
  };

  void ReadList(Draft& draft);
  void ReadAttribute(std::string_view spelling, Draft& draft);
  // `key` is how the text spells the attribute `name`.
  const Field* ReadOwn(std::string_view name, std::string_view key, Draft& draft);
  bool ReadAsyncStartOwn(std::string_view name, std::string_view key, Draft& draft);
  Attributes::Entry ReadValue(AttributeId id);
  void ReadCommon(CommonKey key, Draft& draft);
  const Metadata* ReadSharedMetadata();
  bool ReadRetired(std::string_view key, Draft& draft);
  void ReadUnknown(std::string_view key, Draft& draft);

  Scanner& in_;
  Module& module_;
  WrittenFrameTables& frames_;
  References& references_;
  // Of all the instructions that have begun, outermost first.
  std::vector<Attributes::Entry> open_entries_;
  SpellingCache<KnownAttribute> attributes_;
  SpellingCache<Attributes::Entry> values_;
  SpellingCache<const Metadata*> metadata_;
  SpellingCache<Interned<Sharding>> shardings_;
  SpellingCache<Interned<FrontendAttributes>> frontend_attributes_;
  SpellingCache<std::string_view> backend_configs_;
};

}  // namespace hlo
