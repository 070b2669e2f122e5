#include "parser/device_parser.h"

#include <algorithm>
#include <charconv>
#include <functional>
#include <numeric>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

#include "lib/support/limits.h"
#include "lib/support/spelling.h"
#include "parser/retired.h"

namespace hlo {
namespace {

// Reads a count and multiplies `product` by it.
int64_t ReadDeviceFactor(Scanner& in, int64_t& product) {
  const Location location = in.location();
  const int64_t count = in.ReadInt();
  if (count < 1) FailAt(location, "a number of devices must be positive, but this is ", count);
  if (__builtin_mul_overflow(product, count, &product)) {
    FailAt(location, "the number of devices does not fit in 64 bits");
  }
  return count;
}

bool IsPermutationOfSize(const std::vector<int64_t>& values, int64_t size) {
  if (values.size() != size) return false;
  std::vector<bool> seen(size);
  for (const int64_t value : values) {
    if (value < 0 || value >= size || seen[value]) return false;
    seen[value] = true;
  }
  return true;
}

std::optional<int64_t> FindMeshAxis(const Mesh& mesh, std::string_view name) {
  for (int64_t i = 0; i < mesh.axes.size(); ++i) {
    if (mesh.axes[i].name == name) return i;
  }
  return std::nullopt;
}

std::string_view ReadQuotedAxisName(Scanner& in) {
  if (!in.AtString()) in.Expected("the name of a mesh axis in quotes, as in mesh['x'=2] {'x'}");
  return in.ReadString();
}

void ReadMeshAxes(Scanner& in, Mesh& mesh) {
  int64_t device_count = 1;
  in.ReadList('[', ']', [&] {
    const Location location = in.location();
    std::string name(ReadQuotedAxisName(in));
    if (FindMeshAxis(mesh, name)) FailAt(location, "the mesh has two axes called '", name, "'");
    if (mesh.axes.size() == kMaxRank) FailAt(location, "a mesh has at most ", kMaxRank, " axes");
    in.Expect('=');
    mesh.axes.push_back({std::move(name), ReadDeviceFactor(in, device_count)});
  });
}

// What follows `device_ids=`. Nothing is returned for an iota that counts up.
std::optional<DeviceList> ReadMeshDevices(Scanner& in, int64_t device_count) {
  const Location location = in.location();
  if (device_count == 0) FailAt(location, "a mesh without axes has no device_ids");
  in.Expect('(');
  if (in.Peek() == '[') {
    DeviceList iota = ReadDeviceIota(in, device_count, "places in the mesh");
    in.Expect(')');
    if (iota.iota_sizes().size() == 1) return std::nullopt;
    return iota;
  }
  std::vector<int64_t> ids;
  do {
    ids.push_back(in.ReadInt());
  } while (in.Eat(','));
  in.Expect(')');
  if (!IsPermutationOfSize(ids, device_count)) {
    FailAt(location, "device_ids must name each device from 0 to ", device_count - 1, " once");
  }
  if (std::is_sorted(ids.begin(), ids.end())) {
    FailAt(location, "device_ids are in the default order, and must be left out");
  }
  return DeviceList::Listed(std::move(ids));
}

[[noreturn]] void FailOnUnknownAxis(Location location, std::string_view name, const Mesh& mesh) {
  std::vector<std::string_view> names;
  for (const Mesh::Axis& axis : mesh.axes) names.push_back(axis.name);
  if (names.empty()) FailAt(location, "'", name, "' is not an axis of the mesh, which has none");
  FailAt(location, "'", name, "' is not an axis of the mesh ('", StrJoin(names, "', '"), "')",
         DidYouMean(name, names));
}

// The pre-size of the part that would follow `axis`.
int64_t EndOfPart(const AxisRef& axis) { return axis.pre_size * axis.size; }

bool AxesConflict(const AxisRef& a, const AxisRef& b) {
  if (a.axis != b.axis) return false;
  if (!a.is_part || !b.is_part) return true;
  // The later part must start at a multiple of the earlier one's end.
  return std::max(a.pre_size, b.pre_size) % std::min(EndOfPart(a), EndOfPart(b)) != 0;
}

}  // namespace

int64_t DeviceCountOf(const std::vector<int64_t>& counts) {
  return std::accumulate(counts.begin(), counts.end(), int64_t{1}, std::multiplies<>());
}

std::vector<int64_t> ReadDeviceCounts(Scanner& in) {
  const Location location = in.location();
  std::vector<int64_t> counts;
  int64_t product = 1;
  in.ReadList('[', ']', [&] { counts.push_back(ReadDeviceFactor(in, product)); });
  if (counts.empty()) FailAt(location, "expected at least one number of devices");
  return counts;
}

DeviceList ReadDeviceIota(Scanner& in, int64_t count, std::string_view what) {
  const Location start = in.location();
  const std::vector<int64_t> sizes = ReadDeviceCounts(in);
  if (const int64_t given = DeviceCountOf(sizes); given != count) {
    FailAt(start, "this iota has ", given, given == 1 ? " device" : " devices",
           ", but the number of ", what, " is ", count);
  }
  const Location location = in.location();
  const bool transposed = in.EatWord("T");
  if (sizes.size() == 1) {
    if (transposed) FailAt(location, "an iota with one dimension cannot be transposed");
    return DeviceList::Iota(sizes, {0});
  }
  if (!transposed) in.Expected("'T(...)' after an iota with several dimensions");
  const std::vector<int64_t> permutation = in.ReadInts('(', ')');
  if (!IsPermutationOfSize(permutation, static_cast<int64_t>(sizes.size()))) {
    FailAt(location, "T(...) must name each dimension from 0 to ", sizes.size() - 1, " once");
  }
  return DeviceList::Iota(sizes, permutation);
}

bool AtMesh(Scanner& in) {
  if (in.Peek() == '@') FailIfRetired(RetiredKind::kValue, "@mesh", in.location());
  const std::string_view word = in.PeekWord();
  return word == "mesh" || word == "maximal_mesh";
}

Mesh ReadMesh(Scanner& in) {
  Mesh mesh;
  if (in.EatWord("maximal_mesh")) {
    in.Expect('[');
    in.ExpectKey("device_id");
    mesh.maximal_device = in.ReadInt();
    in.Expect(']');
    return mesh;
  }
  if (!in.EatWord("mesh")) in.Expected("'mesh'");
  ReadMeshAxes(in, mesh);
  const char* after_axes = in.position();
  if (in.Eat(',') && in.EatKey("device_ids")) {
    mesh.devices = ReadMeshDevices(in, mesh.device_count());
  } else {
    in.set_position(after_axes);
  }
  return mesh;
}

int64_t AxisReader::ReadAxisName() {
  const Location location = in_.location();
  const std::string_view name = ReadQuotedAxisName(in_);
  if (const std::optional<int64_t> axis = FindMeshAxis(mesh_, name)) return *axis;
  // An axis may also be given by its position.
  size_t position = mesh_.axes.size();
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data(), end, position).ptr != end || position >= mesh_.axes.size()) {
    FailOnUnknownAxis(location, name, mesh_);
  }
  return static_cast<int64_t>(position);
}

AxisRef AxisReader::ReadAxis() {
  const Location location = in_.location();
  AxisRef axis = {.axis = ReadAxisName()};
  const int64_t whole = mesh_.axes[axis.axis].size;
  axis.size = whole;
  if (!in_.Eat(':')) return axis;

  axis.is_part = true;
  in_.Expect('(');
  axis.pre_size = in_.ReadInt();
  in_.Expect(')');
  axis.size = in_.ReadInt();
  if (axis.size <= 1 || axis.size >= whole) {
    FailAt(location, "the size of ", Describe(axis),
           " must be above 1 and below that of the whole axis, ", whole);
  }
  if (axis.pre_size < 1 || whole % axis.size != 0 || whole / axis.size % axis.pre_size != 0) {
    FailAt(location, Describe(axis), " does not divide the axis, whose size is ", whole);
  }
  return axis;
}

void AxisReader::ReadInto(std::vector<AxisRef>& list) {
  const Location location = in_.location();
  const AxisRef axis = ReadAxis();
  for (const AxisRef& earlier : used_) {
    if (AxesConflict(earlier, axis)) {
      FailAt(location, "the mesh axis ", Describe(axis), " overlaps the earlier ",
             Describe(earlier));
    }
  }
  if (!list.empty() && list.back().axis == axis.axis && EndOfPart(list.back()) == axis.pre_size) {
    AxisRef merged = list.back();
    merged.size *= axis.size;
    merged.is_part = merged.size != mesh_.axes[axis.axis].size;
    FailAt(location, "the neighbouring parts ", Describe(list.back()), " and ", Describe(axis),
           " must be written as one, ", Describe(merged));
  }
  used_.push_back(axis);
  list.push_back(axis);
}

std::vector<AxisRef> AxisReader::ReadList() {
  std::vector<AxisRef> list;
  in_.ReadList('{', '}', [&] { ReadInto(list); });
  return list;
}

std::vector<AxisRef> AxisReader::ReadSortedList() {
  const Location location = in_.location();
  std::vector<AxisRef> list = ReadList();
  const auto late = std::is_sorted_until(list.begin(), list.end(), [](AxisRef a, AxisRef b) {
    return std::tie(a.axis, a.pre_size) < std::tie(b.axis, b.pre_size);
  });
  if (late != list.end()) {
    FailAt(location, "these axes must be in the order of the mesh, where ", Describe(*late),
           " comes before ", Describe(late[-1]));
  }
  return list;
}

std::string AxisReader::Describe(const AxisRef& axis) const {
  Output out;
  PrintAxis(axis, mesh_, out);
  return out.Take();
}

}  // namespace hlo
