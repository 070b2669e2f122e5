#include "lib/support/framing.h"

#include <algorithm>
#include <vector>

namespace hlo {
namespace {

constexpr std::string_view kBeginGraph = "## BEGIN_GRAPH";

// Takes the first line off `text`, and gives it without its indentation.
std::string_view TakeTrimmedLine(std::string_view& text) {
  std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line;
}

bool IsFence(std::string_view line) { return line.starts_with("```") || line.starts_with("~~~"); }

bool ShowsModule(std::string_view line) {
  return line.starts_with("HloModule ") || line.starts_with("ENTRY ");
}

bool ClosesFrame(std::string_view opening, std::string_view line) {
  if (IsFence(opening)) return line.starts_with(opening.substr(0, 3));
  return line.starts_with("Graph Hash:") || line.starts_with('#');
}

struct FramedBlock {
  std::string_view text;
  bool is_module = false;
};

// None if a module stands outside of them.
std::vector<FramedBlock> FindFramedBlocks(std::string_view text) {
  std::vector<FramedBlock> blocks;
  while (!text.empty()) {
    const std::string_view opening = TakeTrimmedLine(text);
    if (ShowsModule(opening)) return {};
    if (!IsFence(opening) && !opening.starts_with(kBeginGraph)) continue;
    FramedBlock& block = blocks.emplace_back(
        FramedBlock{text.substr(0, 0), !IsFence(opening) || opening.substr(3) == "hlo"});
    while (!text.empty()) {
      const std::string_view line = TakeTrimmedLine(text);
      if (ClosesFrame(opening, line)) break;
      block.is_module |= ShowsModule(line);
      block.text = {block.text.data(), text.data()};
    }
  }
  return blocks;
}

}  // namespace

std::optional<std::string> WithoutFraming(std::string_view text) {
  std::vector<FramedBlock> blocks = FindFramedBlocks(text);
  if (blocks.empty()) return std::nullopt;
  // Beside a module, other blocks hold commands or the like.
  if (std::ranges::any_of(blocks, &FramedBlock::is_module)) {
    std::erase_if(blocks, [](const FramedBlock& block) { return !block.is_module; });
  }
  std::string bare;
  const char* next = text.data();
  for (const FramedBlock& block : blocks) {
    bare.append(std::count(next, block.text.data(), '\n'), '\n').append(block.text);
    next = block.text.data() + block.text.size();
  }
  return bare;
}

}  // namespace hlo
