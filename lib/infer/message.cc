// Words a fault in an instruction.

#include "lib/infer/message.h"

#include <algorithm>
#include <utility>

#include "lib/support/check.h"

namespace hlo {
namespace {

constexpr int kMaxShownItems = 16;

void PrintAbridged(Shape shape, int& budget, Output& out) {
  --budget;
  if (!shape.is_tuple()) {
    shape.PrintWithoutLayout(out);
    return;
  }
  out << '(';
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    if (i != 0) out << ", ";
    if (budget <= 0) {
      out << "... " << shape.tuple_size() - i << " more";
      break;
    }
    PrintAbridged(shape.element(i), budget, out);
  }
  out << ')';
}

std::string Abridged(Shape shape) {
  Output out;
  int budget = kMaxShownItems;
  PrintAbridged(shape, budget, out);
  return out.Take();
}

class MessageWriter {
 public:
  template <typename Printable>
  void operator()(Printable value) {
    out_ << value;
  }
  void operator()(absl::Span<const int64_t> list) {
    out_ << '{';
    PrintJoined(list.subspan(0, kMaxShownItems), ",", out_);
    out_ << (list.size() > kMaxShownItems ? ",...}" : "}");
  }
  void operator()(Shape shape) { out_ << Abridged(shape); }
  void operator()(const Instruction* instruction) {
    const std::string shape = Abridged(instruction->shape());
    out_ << shape;
    AddNote(instruction->location(), instruction->name(), StrCat(" as ", shape));
  }
  void operator()(Cited cited) {
    out_ << cited.instruction->opcode() << " '" << cited.instruction->name() << '\'';
    AddNote(cited.instruction->location(), cited.instruction->name(), "");
  }
  void operator()(const Computation* computation) {
    out_ << '\'' << computation->name() << '\'';
    AddNote(computation->location(), computation->name(), "");
  }

  Diagnostic Finish() { return {.message = out_.Take(), .notes = std::move(notes_)}; }

 private:
  void AddNote(Location location, std::string_view name, std::string_view detail) {
    const auto is_here = [&](const Diagnostic::Note& note) { return note.location == location; };
    if (!location.known() || std::any_of(notes_.begin(), notes_.end(), is_here)) return;
    notes_.push_back({location, StrCat('\'', name, "' is defined here", detail)});
  }

  Output out_;
  std::vector<Diagnostic::Note> notes_;
};

}  // namespace

Diagnostic Describe(std::string_view format, absl::Span<const MessageArgument> arguments) {
  MessageWriter writer;
  for (const MessageArgument& argument : arguments) {
    const size_t hole = format.find("{}");
    HLO_CHECK(hole != std::string_view::npos);
    writer(format.substr(0, hole));
    std::visit(writer, argument);
    format.remove_prefix(hole + 2);
  }
  writer(format);
  return writer.Finish();
}

Diagnostic About(const Instruction& subject, Diagnostic predicate) {
  predicate.location = subject.location();
  predicate.message = StrCat(subject.opcode(), " '", subject.name(), "' ", predicate.message);
  std::erase_if(predicate.notes,
                [&](const Diagnostic::Note& note) { return note.location == subject.location(); });
  return predicate;
}

std::string Counted(int64_t count, std::string_view noun) {
  return StrCat(count, ' ', noun, count == 1 ? "" : "s");
}

}  // namespace hlo
