// The entry points: they cut the input into modules, and turn a SyntaxError into a status.

#include "parser/parser.h"

#include <algorithm>
#include <utility>

#include "parser/foreign_input.h"
#include "parser/literal_parser.h"
#include "parser/module_parser.h"
#include "parser/proto/reader.h"

namespace hlo {
namespace {

constexpr std::string_view kSplitMarker = "// -----";

absl::Status RefuseInnerModule(std::string_view, OriginRecovery&) {
  return Error("such a module cannot have an origin_recovery_table with modules of its own");
}

absl::Status ReprintInnerModule(std::string_view text, OriginRecovery& entry) {
  HLO_ASSIGN_OR_RETURN(const auto source, Source::FromText(std::string(text)));
  try {
    Scanner in(*source, 0, source->text().size());
    const std::unique_ptr<Module> module = ReadModule(in, source, RefuseInnerModule);
    if (!in.AtEnd()) in.Expected("the end of the string");
    SetRecoveryModule(*module, entry);
    return absl::OkStatus();
  } catch (const SyntaxError& error) {
    return ToStatus(source.get(), {error.diagnostic});
  }
}

absl::StatusOr<std::unique_ptr<Module>> ParseOnlyModule(const std::shared_ptr<const Source>& source,
                                                        const ParseOptions& options) {
  ModuleReader reader(source, options);
  absl::StatusOr<std::unique_ptr<Module>> module = reader.Next();
  if (!module.ok() || reader.done()) return module;
  HLO_ASSIGN_OR_RETURN(const std::unique_ptr<Module> second, reader.Next());
  return ToStatus(source.get(), {{second->location(), "expected one module, but here is another"}});
}

// Where to go on after an error: at the next line that starts with `HloModule`, or at the end. That
// may be before the error, if a string was left open. An indented header counts only after the
// error, since an origin_recovery_table holds modules too.
size_t FindNextHeader(std::string_view text, size_t first_token, size_t error) {
  size_t at = first_token;
  while ((at = text.find("HloModule", at + 1)) != std::string_view::npos) {
    const size_t before = at >= error ? text.find_last_not_of(" \t", at - 1) : at - 1;
    if (before != std::string_view::npos && text[before] == '\n') return at;
  }
  return text.size();
}

// A value as in a constant, or with its shape in front.
Literal ReadValueOfShape(Scanner& in, Shape shape) {
  const char* const start = in.position();
  while (in.Eat('(')) continue;
  const bool has_shape = FindElementType(in.PeekWord()).has_value();
  in.set_position(start);
  const Location location = in.location();
  // In a module, that would be the first element of an array of zeros.
  const bool lacks_braces = std::find(start, in.end(), '{') == in.end();
  if (shape.is_array() && shape.rank() > 0 && lacks_braces) {
    FailAt(location, "expected the elements of ", shape.ToStringWithoutLayout(), " in braces");
  }
  Literal value = has_shape ? ReadShapedLiteral(in) : ReadLiteral(in, shape);
  if (!Compatible(value.shape(), shape)) {
    FailAt(location, "expected a value of the shape ", shape.ToStringWithoutLayout(),
           ", but found one of ", value.shape().ToStringWithoutLayout());
  }
  if (!in.AtEnd()) in.Expected("the end of the value");
  return value;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Module>> ParseModule(std::string_view text,
                                                    const ParseOptions& options) {
  HLO_ASSIGN_OR_RETURN(const auto source, Source::FromBytes(std::string(text)));
  return ParseOnlyModule(source, options);
}

absl::StatusOr<std::unique_ptr<Module>> ParseModuleFile(const std::string& path,
                                                        const ParseOptions& options) {
  HLO_ASSIGN_OR_RETURN(const auto source, Source::Open(path));
  return ParseOnlyModule(source, options);
}

absl::StatusOr<Literal> ParseLiteral(std::string_view text, Shape shape, std::string name) {
  HLO_ASSIGN_OR_RETURN(const auto source, Source::FromText(std::string(text), std::move(name)));
  try {
    Scanner in(*source, 0, source->text().size());
    return ReadValueOfShape(in, shape);
  } catch (const SyntaxError& error) {
    return ToStatus(source.get(), {error.diagnostic});
  }
}

ModuleReader::ModuleReader(std::shared_ptr<const Source> source, ParseOptions options, bool split)
    : source_(std::move(source)), options_(options), split_(split) {
  absl::StatusOr<proto::Input> input = proto::Identify(source_, options.format);
  opening_ = input.status();
  if (!input.ok()) return;
  source_ = std::move(input->source);
  options_.format = input->format;
  if (options_.format != InputFormat::kHlo) return;
  StartPiece(0);
  SkipEmptyPieces();
}

void ModuleReader::StartPiece(size_t offset) {
  const std::string_view text = source_->text();
  offset_ = offset;
  piece_end_ = std::min(split_ ? text.find(kSplitMarker, offset) : text.npos, text.size());
}

bool ModuleReader::PieceIsEmpty() const {
  try {
    return Scanner(*source_, offset_, piece_end_).AtEnd();
  } catch (const SyntaxError&) {
    return false;  // Next() meets the error again, and reports it.
  }
}

void ModuleReader::SkipEmptyPieces() {
  const std::string_view text = source_->text();
  while (piece_end_ < text.size() && PieceIsEmpty()) {
    StartPiece(std::min(text.find('\n', piece_end_), text.size()));
  }
}

absl::StatusOr<std::unique_ptr<Module>> ModuleReader::Next() {
  if (!opening_.ok() || options_.format != InputFormat::kHlo) {
    done_ = true;
    HLO_RETURN_IF_ERROR(opening_);
    return proto::Read({source_, options_.format});
  }
  absl::StatusOr<std::unique_ptr<Module>> module = ReadNext();
  SkipEmptyPieces();
  done_ = PieceIsEmpty();
  return module;
}

absl::StatusOr<std::unique_ptr<Module>> ModuleReader::ReadNext() {
  const Location start = {static_cast<uint32_t>(offset_)};
  if (PieceIsEmpty()) {
    return ToStatus(source_.get(), {{start,
                                     "the input is empty; expected HLO text, which "
                                     "usually starts with 'HloModule'"}});
  }
  Scanner in(*source_, offset_, piece_end_, options_.allow_unknown);
  size_t first_token = offset_;
  try {
    first_token = in.location().offset;
    std::unique_ptr<Module> module = ReadModule(in, source_, ReprintInnerModule, options_.threads);
    offset_ = in.location().offset;
    return module;
  } catch (const SyntaxError& error) {
    const std::string_view piece = source_->text().substr(0, piece_end_);
    Diagnostic diagnostic = error.diagnostic;
    offset_ = FindNextHeader(piece, first_token, diagnostic.location.offset);
    if (offset_ < diagnostic.location.offset) {
      diagnostic = {{static_cast<uint32_t>(offset_ - 1)}, "a string is never closed"};
    }
    return ToStatus(source_.get(),
                    {ExplainSyntaxError(std::move(diagnostic), *source_, start, offset_)});
  }
}

}  // namespace hlo
