#include "lib/support/interned.h"

#include <mutex>

#include "absl/container/flat_hash_map.h"

namespace hlo {

const InternedText* FindOrIntern(const void* tag, std::string_view text,
                                 absl::FunctionRef<InternedText*()> make) {
  using Table = absl::flat_hash_map<std::pair<const void*, std::string_view>, const InternedText*>;
  static std::mutex mutex;
  static Table& table = *new Table;

  const std::lock_guard lock(mutex);
  if (auto found = table.find(std::pair(tag, text)); found != table.end()) return found->second;
  const InternedText* made = make();
  table.emplace(std::pair(tag, std::string_view(made->text)), made);
  return made;
}

}  // namespace hlo
