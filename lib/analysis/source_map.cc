#include "lib/analysis/source_map.h"

#include <algorithm>
#include <iterator>

#include "absl/container/flat_hash_set.h"
#include "lib/ir/stack_frames.h"
#include "lib/support/printable.h"

namespace hlo {
namespace {

bool IsLibraryFile(std::string_view path) {
  constexpr std::string_view kMarks[] = {
      "site-packages",     "dist-packages", "/lib/python3", "<frozen ",  "jax/_src/",
      "jax/experimental/", "flax/core/",    "flax/linen/",  "flax/nnx/", "optax/_src/"};
  return std::any_of(std::begin(kMarks), std::end(kMarks),
                     [&](std::string_view mark) { return path.find(mark) != path.npos; });
}

// The instruction itself, unless it is a fusion that says less than something inside it.
const Instruction& Spokesman(const Instruction& instruction) {
  const auto has_line = [](const Instruction* i) {
    const Metadata* metadata = i->metadata();
    return metadata != nullptr && (metadata->stack_frame_id != 0 || !metadata->source_file.empty());
  };
  if (!instruction.Is(Opcode::kFusion) || instruction.callees().empty() || has_line(&instruction) ||
      instruction.callee()->call_sites().size() > 1) {
    return instruction;
  }
  const Instruction* best = &instruction;
  for (const Instruction* inner : instruction.callee()->instructions()) {
    if (has_line(inner) || (!has_line(best) && instruction.op_name().empty() &&
                            !WithoutPrimitive(inner->op_name()).empty())) {
      best = inner;
    }
  }
  return *best;
}

// Has each instruction that lacks something `take` it from the nearest one that `has` it. An
// operand counts as nearer than a user.
template <typename Has, typename Take>
void SpreadToNeighbours(const Computation& computation, Has has, Take take) {
  std::vector<const Instruction*> level;
  for (const Instruction* instruction : computation.instructions()) {
    if (has(*instruction)) level.push_back(instruction);
  }
  if (std::ssize(level) == computation.instruction_count()) return;
  std::vector<const Instruction*> next;
  const auto offer = [&](const Instruction& from, InstructionSpan neighbours) {
    for (const Instruction* to : neighbours) {
      if (has(*to)) continue;
      take(*to, from);
      // These join values that have nothing to do with each other.
      const bool is_hub = to->Is(Opcode::kTuple) || to->operand_count() == 0;
      if (!is_hub) next.push_back(to);
    }
  };
  for (; !level.empty(); level = std::exchange(next, {})) {
    for (const Instruction* from : level) offer(*from, from->users());
    for (const Instruction* from : level) offer(*from, from->operands());
  }
}

const Instruction* FirstCaller(const Computation& computation) {
  const absl::Span<const CallSite> sites = computation.call_sites();
  const auto place = [](CallSite site) {
    return std::pair(site.instruction->parent()->id(), site.instruction->id());
  };
  if (sites.empty() || computation.is_entry()) return nullptr;
  return std::min_element(sites.begin(), sites.end(),
                          [&](CallSite a, CallSite b) { return place(a) < place(b); })
      ->instruction;
}

}  // namespace

void Print(const SourceLine& source, Output& out) {
  if (!source.known()) return;
  out << Printable{source.file} << ':' << source.line << (source.borrowed ? " (borrowed)" : "");
}

SourceMap::SourceMap(const Module& module) : module_(module), nodes_(module.id_bound()) {
  ReadFrames();
  if (module.entry() == nullptr) return;
  for (const Instruction* instruction : module.entry()->instructions()) {
    outermost_jit_ = OutermostJit(instruction->op_name());
    if (!outermost_jit_.empty()) break;
  }
}

// A frame's parent stands before it in the table.
void SourceMap::ReadFrames() {
  const StackFrames& tables = module_.stack_frames();
  std::vector<bool> in_library = {false};
  for (const std::string& file : tables.file_names.rows()) {
    in_library.push_back(IsLibraryFile(file));
  }
  frames_.resize(tables.frames.rows().size() + 1);
  for (int32_t id = 1; id < std::ssize(frames_); ++id) {
    const StackFrames::Frame frame = tables.frames[id];
    const StackFrames::FileLocation& location = tables.locations[frame.location_id];
    SourceLine& own = frames_[id] = {tables.file_names[location.file_name_id], location.line,
                                     in_library[location.file_name_id]};
    const SourceLine outer = frames_[frame.parent_id];
    if (frame.parent_id == 0 || outer.in_library) continue;
    own.caller_file = outer.file;
    own.caller_line = outer.line;
    if (own.in_library) own = outer;
  }
}

SourceLine SourceMap::LineOf(const Instruction& instruction) {
  const Metadata* metadata = instruction.metadata();
  if (metadata == nullptr) return {};
  if (metadata->stack_frame_id > 0 && metadata->stack_frame_id < std::ssize(frames_)) {
    return frames_[metadata->stack_frame_id];
  }
  if (metadata->source_file.empty()) return {};
  const auto [entry, is_new] = library_files_.try_emplace(metadata->source_file);
  if (is_new) entry->second = IsLibraryFile(entry->first);
  return {entry->first, metadata->source_line, entry->second};
}

SourceMap::Clue SourceMap::NameClue(std::string_view path) {
  const auto [entry, is_new] = paths_.try_emplace(path);
  Clue& clue = entry->second;
  if (!is_new) return clue;
  const bool is_absolute = !outermost_jit_.empty() && path.starts_with(outermost_jit_);
  ScopePath read = ReadScopePath(path.substr(is_absolute ? outermost_jit_.size() : 0));
  clue.scope = scopes_.emplace_back(std::move(read.scope));
  clue.phase = read.phase;
  clue.has_name = true;
  clue.is_relative = path.empty() || (!outermost_jit_.empty() && !is_absolute);
  return clue;
}

SourceMap::Clue SourceMap::OwnClue(const Instruction& instruction) {
  const SourceLine source = LineOf(instruction);
  const std::string_view op_name = instruction.op_name();
  // A call is named for its function, which is a scope of what is inside.
  const bool names_function = instruction.Is(Opcode::kCall) && op_name.ends_with(')');
  const std::string_view path = names_function ? op_name : WithoutPrimitive(op_name);
  // XLA names some instructions after themselves, and JAX names arguments.
  const bool is_bare = path.empty() && (op_name.empty() || !source.known());
  Clue clue = is_bare ? Clue() : NameClue(path);
  clue.source = source;
  return clue;
}

const std::vector<SourceMap::Clue>& SourceMap::CluesOf(const Computation& computation) {
  std::vector<Clue>& clues = nodes_[computation.id()].clues;
  if (!clues.empty()) return clues;
  clues.resize(computation.id_bound());
  for (const Instruction* instruction : computation.instructions()) {
    clues[instruction->id()] = OwnClue(Spokesman(*instruction));
  }
  MarkLinesOfCalls(computation, clues);
  SpreadToNeighbours(
      computation, [&](const Instruction& i) { return clues[i.id()].source.known(); },
      [&](const Instruction& to, const Instruction& from) {
        clues[to.id()].source = clues[from.id()].source;
        clues[to.id()].source.borrowed = true;
        clues[to.id()].is_line_of_call = clues[from.id()].is_line_of_call;
      });
  SpreadToNeighbours(
      computation, [&](const Instruction& i) { return clues[i.id()].has_name; },
      [&](const Instruction& to, const Instruction& from) {
        Clue& clue = clues[to.id()];
        const Clue& named = clues[from.id()];
        clue = {clue.source, named.scope,       named.phase,
                true,        named.is_relative, clue.is_line_of_call};
      });
  return clues;
}

// All of a library's function, such as jnp.where, carries the line that called it first.
void SourceMap::MarkLinesOfCalls(const Computation& computation, std::vector<Clue>& clues) {
  absl::flat_hash_set<std::pair<const char*, int32_t>> lines;
  for (const CallSite site : computation.call_sites()) {
    if (!site.instruction->Is(Opcode::kCall)) continue;
    const SourceLine source = LineOf(*site.instruction);
    if (source.known()) lines.emplace(source.file.data(), source.line);
  }
  if (lines.empty()) return;
  for (Clue& clue : clues) {
    clue.is_line_of_call = lines.contains(std::pair(clue.source.file.data(), clue.source.line));
  }
}

std::string_view SourceMap::JoinScopes(std::string_view outer, std::string_view inner) {
  // Or else a chain of calls would take quadratic space.
  constexpr size_t kMaxJoinedLength = 500;
  if (outer.empty()) return inner;
  if (inner.empty() || outer.size() + inner.size() > kMaxJoinedLength) return outer;
  std::string_view& joined = joined_scopes_[{outer.data(), inner.data()}];
  if (joined.empty()) joined = scopes_.emplace_back(StrCat(outer, '/', inner));
  return joined;
}

Provenance SourceMap::Of(const Instruction& instruction, const Context& context) {
  const Clue& clue = CluesOf(*instruction.parent())[instruction.id()];
  Provenance result = {clue.source, clue.scope, clue.phase};
  const SourceLine& outer = context.caller.source;
  if (outer.known() && (!clue.source.known() || clue.is_line_of_call ||
                        (clue.source.in_library && !outer.in_library && !outer.borrowed))) {
    result.source = outer;
    result.source.borrowed |= clue.source.borrowed || !clue.source.known();
  }
  if (!clue.has_name || (clue.is_relative && clue.scope.empty())) {
    result.scope = context.caller.scope;
    result.phase = std::max(clue.phase, context.caller.phase);
  } else if (clue.is_relative) {
    result.scope = JoinScopes(context.function.scope, clue.scope);
    result.phase = std::max(clue.phase, context.function.phase);
  }
  // The copies that XLA's rematerialization makes.
  if (instruction.name().find(".remat") != std::string_view::npos) {
    result.phase = Phase::kRecomputed;
  }
  return result;
}

SourceMap::Context SourceMap::Enter(const Instruction& caller, const Context& context) {
  const Provenance provenance = Of(caller, context);
  return {provenance, caller.Is(Opcode::kCall) ? provenance : context.function};
}

const SourceMap::Context& SourceMap::FirstContext(const Computation& computation) {
  std::vector<std::pair<const Computation*, const Instruction*>> chain;
  for (const Computation* callee = &computation; !nodes_[callee->id()].first_context;) {
    nodes_[callee->id()].first_context.emplace();
    const Instruction* caller = FirstCaller(*callee);
    if (caller == nullptr || !caller->parent()->is_in_module()) break;
    chain.emplace_back(callee, caller);
    callee = caller->parent();
  }
  for (auto link = chain.rbegin(); link != chain.rend(); ++link) {
    const Instruction& caller = *link->second;
    nodes_[link->first->id()].first_context =
        Enter(caller, *nodes_[caller.parent()->id()].first_context);
  }
  return *nodes_[computation.id()].first_context;
}

Provenance SourceMap::Of(const Instruction& instruction) {
  return Of(instruction, FirstContext(*instruction.parent()));
}

std::string SourceNote(const Instruction& instruction, const Provenance& provenance) {
  const SourceLine& source = provenance.source;
  if (!source.known()) return {};
  return StrCat(Printable{source.file}, ':', source.line, ": note: '", instruction.name(),
                source.borrowed ? "' has no line; this one is borrowed from a neighbour"
                                : "' comes from here",
                provenance.scope.empty() ? "" : ", in scope ", Printable{provenance.scope});
}

std::string SourceNote(const Instruction& instruction) {
  if (instruction.is_removed() || !instruction.parent()->is_in_module()) return {};
  SourceMap map(instruction.module());
  return SourceNote(instruction, map.Of(instruction));
}

}  // namespace hlo
