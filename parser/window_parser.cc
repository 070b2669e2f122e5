#include "parser/window_parser.h"

#include <array>
#include <charconv>

namespace hlo {
namespace {

// Groups joined by `x`, each of `fewest` to `most` integers joined by `_`.
std::vector<IntList> ReadGroups(Scanner& in, std::string_view what, size_t fewest, size_t most) {
  const Location location = in.location();
  const std::string_view pattern = in.ReadPattern(what);
  const char* const end = pattern.data() + pattern.size();
  std::vector<IntList> groups(1);
  for (const char* next = pattern.data();; ++next) {
    IntList& group = groups.back();
    const auto [stop, error] = std::from_chars(next, end, group.emplace_back());
    next = stop;
    const bool group_ends = next == end || *next == 'x';
    if (error != std::errc() || group.size() > most ||
        (group_ends ? group.size() < fewest : *next != '_')) {
      FailAt(location, "expected ", what, ", but found ", Mention{pattern});
    }
    if (next == end) return groups;
    if (group_ends) groups.emplace_back();
  }
}

std::vector<IntList> ReadSizeGroups(Scanner& in) {
  return ReadGroups(in, "sizes such as 3x3", 1, 1);
}

// One of the three parts of `dim_labels`; `letters` name `first` and `second`.
void ReadLabelPart(Scanner& in, std::string_view part, std::string_view letters, int64_t& first,
                   int64_t& second, IntList& spatial) {
  const Location location = in.LocationOf(part.data());
  if (part.size() < 2) FailAt(location, "each part of dim_labels has at least two labels");
  spatial.resize(std::count_if(part.begin(), part.end(),
                               [](char c) { return Scanner::Is(c, Scanner::kDigit); }));
  for (size_t position = 0; position < part.size(); ++position) {
    const char label = part[position];
    if (label == '?') continue;
    if (part.find(label) != position) {
      FailAt(location, "the label '", label, "' stands twice in ", Mention{part});
    }
    if (label == letters[0] || label == letters[1]) {
      (label == letters[0] ? first : second) = position;
    } else if (label >= '0' && label <= '9' && label - '0' < std::ssize(spatial)) {
      spatial[label - '0'] = position;
    } else {
      FailAt(location, "the labels in ", Mention{part}, " must be '", letters[0], "', '",
             letters[1], "', '?' and digits that count from 0, but one is '", label, '\'');
    }
  }
}

SparsityConfig::Side ReadSparsitySide(Scanner& in) {
  constexpr std::string_view kKeys[] = {"sparsity", "dimension", "stride", "idx"};
  SparsityConfig::Side side;
  uint32_t seen = 0;
  in.Expect('{');
  while (!in.Eat('}')) {
    const size_t key = in.ReadKeyOf(kKeys, "a sparsity", seen);
    if (key == 3) {
      side.positions_operand = in.ReadInt();
      continue;
    }
    if (key != 0) {
      (key == 1 ? side.dimension : side.stride) = in.ReadInt();
      continue;
    }
    const Location location = in.location();
    const std::vector<IntList> ratio = ReadSizeGroups(in);
    if (ratio.size() != 2) FailAt(location, "a sparsity has two numbers, as in 2x4");
    side.non_zeros = ratio[0][0];
    side.block_size = ratio[1][0];
  }
  return side;
}

}  // namespace

Window ReadWindow(Scanner& in) {
  enum Key : size_t { kSize, kStride, kPad, kLhsDilate, kRhsDilate, kRhsReversal, kKeyCount };
  constexpr std::string_view kKeys[] = {"size",       "stride",     "pad",
                                        "lhs_dilate", "rhs_dilate", "rhs_reversal"};
  const Location start = in.location();
  std::array<std::vector<IntList>, kKeyCount> fields;
  uint32_t seen = 0;
  in.Expect('{');
  while (!in.Eat('}')) {
    const size_t key = in.ReadKeyOf(kKeys, "a window", seen);
    fields[key] =
        key == kPad ? ReadGroups(in, "padding such as 0_1x1_1", 2, 2) : ReadSizeGroups(in);
  }

  Window window(fields[kSize].size());
  for (size_t key = 0; key < kKeyCount; ++key) {
    if (!fields[key].empty() && fields[key].size() != window.size()) {
      FailAt(start, "the window's size has ", window.size(), " entries, but its ", kKeys[key],
             " has ", fields[key].size());
    }
  }
  for (size_t d = 0; d < window.size(); ++d) {
    const auto get = [&](Key key, int64_t fallback, size_t part = 0) {
      return fields[key].empty() ? fallback : fields[key][d][part];
    };
    window[d] = {.size = get(kSize, 1),
                 .stride = get(kStride, 1),
                 .pad_low = get(kPad, 0),
                 .pad_high = get(kPad, 0, 1),
                 .base_dilation = get(kLhsDilate, 1),
                 .window_dilation = get(kRhsDilate, 1),
                 .reversed = get(kRhsReversal, 0) == 1};
  }
  return window;
}

Padding ReadPadding(Scanner& in) {
  const Location location = in.location();
  Padding padding;
  for (const IntList& group : ReadGroups(in, "padding such as 0_1x1_1_2", 2, 3)) {
    padding.push_back({group[0], group[1], group.size() == 3 ? group[2] : 0});
    if (padding.back().interior < 0) FailAt(location, "interior padding cannot be negative");
  }
  return padding;
}

ConvolutionDimensions ReadDimensionLabels(Scanner& in) {
  constexpr std::string_view kWhat = "labels such as b01f_01io->b01f";
  const Location location = in.location();
  const std::string_view labels = in.ReadPattern(kWhat);
  const size_t kernel = labels.find('_');
  const size_t arrow = labels.find("->", kernel);
  if (arrow == std::string_view::npos) {
    FailAt(location, "expected ", kWhat, ", but found ", Mention{labels});
  }
  ConvolutionDimensions d;
  ReadLabelPart(in, labels.substr(0, kernel), "bf", d.input_batch, d.input_feature,
                d.input_spatial);
  ReadLabelPart(in, labels.substr(kernel + 1, arrow - kernel - 1), "io", d.kernel_input_feature,
                d.kernel_output_feature, d.kernel_spatial);
  ReadLabelPart(in, labels.substr(arrow + 2), "bf", d.output_batch, d.output_feature,
                d.output_spatial);
  if (d.kernel_spatial.size() != d.input_spatial.size() ||
      d.output_spatial.size() != d.input_spatial.size()) {
    FailAt(location, "the three parts of dim_labels must have equally many digits");
  }
  return d;
}

SparsityConfig ReadSparsityConfig(Scanner& in) {
  constexpr std::string_view kSides[] = {"lhs", "rhs"};
  SparsityConfig config;
  uint32_t seen = 0;
  in.Expect('{');
  while (!in.Eat('}')) {
    auto& side = in.ReadKeyOf(kSides, "sparsity_config", seen) == 0 ? config.lhs : config.rhs;
    side = ReadSparsitySide(in);
  }
  return config;
}

}  // namespace hlo
