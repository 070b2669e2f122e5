// The grammar of the `, key=value` list that ends an instruction.

#pragma once

#include <string_view>

#include "lib/ir/module.h"
#include "parser/draft.h"
#include "parser/frame_tables.h"
#include "parser/scanner.h"
#include "parser/spelling_cache.h"
#include "parser/steps.h"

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

  void ReadInto(Draft& draft) {
    while (in_.Eat(',')) ReadAttribute(draft);
  }

 private:
  void ReadAttribute(Draft& draft);
  // `key` is how the text spells the attribute `name`.
  bool ReadOwn(std::string_view name, std::string_view key, Draft& draft);
  bool ReadAsyncStartOwn(std::string_view name, std::string_view key, Draft& draft);
  Attributes ReadValueInto(Attributes attributes, AttributeId id);
  void ReadCommon(CommonKey key, Draft& draft);
  const Metadata* ReadSharedMetadata();
  bool ReadRetired(std::string_view key, Draft& draft);
  void ReadUnknown(std::string_view key, Draft& draft);

  Scanner& in_;
  Module& module_;
  WrittenFrameTables& frames_;
  References& references_;
  SpellingCache<Attributes> attributes_;
  SpellingCache<Attributes::Entry> values_;
  SpellingCache<const Metadata*> metadata_;
  SpellingCache<Interned<Sharding>> shardings_;
  SpellingCache<Interned<FrontendAttributes>> frontend_attributes_;
  SpellingCache<std::string_view> backend_configs_;
};

}  // namespace hlo
