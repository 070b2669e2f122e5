// What all readers and writers of binary messages share.
//
// A generated message copies its strings and allocates its parts, which for a whole module takes
// several times as long as building its graph. So the few messages that repeat for each instruction
// are visited field by field, and generated code parses each distinct value in them once.

#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "google/protobuf/message_lite.h"
#include "lib/support/position_index.h"
#include "lib/support/text_hash.h"
#include "parser/scanner.h"

namespace hlo::proto {

// The limit of protobuf.
inline constexpr int64_t kMaxMessageBytes = INT32_MAX;
// Levels of messages: those of a tuple, and those around and within it.
inline constexpr int kMaxMessageDepth = 256;

// Ends reading or writing. Whoever catches the SyntaxError says where.
template <typename... Pieces>
[[noreturn]] void Refuse(const Pieces&... pieces) {
  FailAt(Location(), pieces...);
}

// The tags of a field that holds an integer, and of one that holds bytes, a message or a list.
constexpr uint32_t IntTag(int number) { return number << 3; }
constexpr uint32_t BytesTag(int number) { return number << 3 | 2; }

struct Varint {
  uint64_t value = 0;
  const char* end = nullptr;  // Null if it has none within ten bytes, or before the limit.
};
inline constexpr int kMaxVarintBytes = 10;

Varint ReadLongVarint(const char* start, const char* limit);

// CodedInputStream calls out of line for every tag of two bytes, and loops over every id.
[[gnu::always_inline]] inline Varint ReadVarint(const char* start, const char* limit) {
  const auto byte = [start](int i) -> uint64_t { return static_cast<uint8_t>(start[i]); };
  if (limit - start >= 1 && byte(0) < 0x80) return {byte(0), start + 1};
  if (limit - start >= 2 && byte(1) < 0x80) return {(byte(0) & 0x7F) | byte(1) << 7, start + 2};
  return ReadLongVarint(start, limit);
}

// Visits the fields of one message without copying them. All is inlined, so that it can live in
// registers.
class FieldReader {
 public:
  enum class Damage : uint8_t { kNone, kCutOff, kMalformed };

  explicit FieldReader(std::string_view message)
      : start_(message.data()), next_(start_), end_(start_ + message.size()) {}

  // False at the end. It refuses a damaged message.
  [[gnu::always_inline]] bool Next() {
    if (TryNext()) return true;
    if (damage_ != Damage::kNone) Refuse("the bytes are not a well-formed message");
    return false;
  }
  // Also false at damage. After kCutOff, tag() and bytes() give what there is of the last field.
  [[gnu::always_inline]] bool TryNext() {
    enum WireType : uint32_t { kVarint = 0, kFixed64 = 1, kLengthDelimited = 2, kFixed32 = 5 };
    if (at_end()) return false;
    start_ = next_;
    tag_ = ReadInteger() ? static_cast<uint32_t>(integer_) : 0;
    bytes_ = {};
    const uint32_t type = number() != 0 ? tag_ & 7 : UINT32_MAX;
    if ((type == kVarint || type == kLengthDelimited) && ReadInteger()) {
      return type == kVarint || TakeBytes(integer_);
    }
    if (type == kFixed32 || type == kFixed64) return TakeBytes(type == kFixed32 ? 4 : 8);
    return Stop(at_end() ? Damage::kCutOff : Damage::kMalformed);
  }
  Damage damage() const { return damage_; }

  uint32_t tag() const { return tag_; }
  int number() const { return static_cast<int>(tag_ >> 3); }
  int64_t integer() const { return static_cast<int64_t>(integer_); }
  std::string_view bytes() const { return bytes_; }
  // With its tag and length.
  std::string_view whole() const { return {start_, next_}; }

  // For a repeated integer field, whether it is packed or not.
  template <typename Visit>
  [[gnu::always_inline]] void ForEachInteger(Visit visit) const {
    if (tag_ == IntTag(number())) return visit(integer());
    const char* const last = bytes_.data() + bytes_.size();
    for (const char* next = bytes_.data(); next != last;) {
      const Varint read = ReadVarint(next, end_);
      if (read.end == nullptr || read.end > last) Refuse("a list of numbers is malformed");
      visit(static_cast<int64_t>(read.value));
      next = read.end;
    }
  }

 private:
  bool at_end() const { return next_ == end_; }
  bool Stop(Damage damage) {
    damage_ = damage;
    return false;
  }
  [[gnu::always_inline]] bool TakeBytes(uint64_t count) {
    const bool fits = count <= static_cast<uint64_t>(end_ - next_);
    bytes_ = {next_, fits ? next_ + count : end_};
    next_ += bytes_.size();
    return fits || Stop(Damage::kCutOff);
  }
  [[gnu::always_inline]] bool ReadInteger() {
    const Varint read = ReadVarint(next_, end_);
    if (read.end == nullptr) [[unlikely]] {
      next_ += std::min<ptrdiff_t>(kMaxVarintBytes, end_ - next_);
      return false;
    }
    integer_ = read.value;
    next_ = read.end;
    return true;
  }

  const char* start_;
  const char* next_;
  const char* end_;
  uint32_t tag_ = 0;
  uint64_t integer_ = 0;
  std::string_view bytes_;
  Damage damage_ = Damage::kNone;
};

// Replaces `message`.
void ParseInto(std::string_view bytes, google::protobuf::MessageLite& message);

template <typename Message>
Message Parse(std::string_view bytes) {
  Message message;
  ParseInto(bytes, message);
  return message;
}

// Appends a field that holds `bytes` to the serialized `message`.
void AppendField(int number, std::string_view bytes, std::string& message);

// A repeated field as a list of ours, and the other way round.
template <typename List = std::vector<int64_t>, typename Repeated>
List ListOf(const Repeated& field) {
  return List(field.begin(), field.end());
}
template <typename List, typename Repeated>
void Fill(const List& items, Repeated* field) {
  field->Add(items.begin(), items.end());
}

// What each distinct run of bytes was read as. Equal values of one writer have equal bytes.
template <typename T>
class BytesCache {
 public:
  // Null if there is none. The pointer lasts until the next Add.
  [[gnu::always_inline]] const T* Find(std::string_view bytes) const {
    const uint32_t position = index_.Find(HashText(bytes), [&](uint32_t candidate) {
      return SameText(entries_[candidate].first, bytes);
    });
    return position != PositionIndex::kAbsent ? &entries_[position].second : nullptr;
  }

  // `bytes` are new, and outlive the cache.
  const T& Add(std::string_view bytes, T value) {
    index_.FindOrAdd(HashText(bytes), [](uint32_t) { return false; });
    return entries_.emplace_back(bytes, std::move(value)).second;
  }

  // `read` may use the cache too.
  template <typename Read>
  const T& Get(std::string_view bytes, Read read) {
    const T* known = Find(bytes);
    return known != nullptr ? *known : Add(bytes, read());
  }

 private:
  std::vector<std::pair<std::string_view, T>> entries_;
  PositionIndex index_;
};

}  // namespace hlo::proto
