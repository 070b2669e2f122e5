#include "lib/types/devices.h"

#include <algorithm>
#include <numeric>
#include <string_view>
#include <utility>

#include "lib/support/limits.h"

namespace hlo {

DeviceList DeviceList::Listed(std::vector<int64_t> devices) {
  DeviceList list;
  list.listed_ = std::move(devices);
  return list;
}

DeviceList DeviceList::Iota(const std::vector<int64_t>& sizes,
                            const std::vector<int64_t>& permutation) {
  std::vector<int64_t> strides(sizes.size());
  std::exclusive_scan(sizes.rbegin(), sizes.rend(), strides.rbegin(), int64_t{1},
                      [](int64_t a, int64_t b) { return a * b; });
  Digits digits;
  digits.reserve(sizes.size());
  for (const int64_t d : permutation) digits.push_back({sizes[d], strides[d]});
  return FromDigits(digits);
}

DeviceList DeviceList::FromDigits(const Digits& digits) {
  DeviceList list;
  Digits& reduced = list.digits_;
  for (const Digit digit : digits) {
    if (digit.size == 1) continue;
    if (!reduced.empty() && reduced.back().stride == digit.size * digit.stride) {
      reduced.back() = {reduced.back().size * digit.size, digit.stride};
    } else {
      reduced.push_back(digit);
    }
  }
  if (reduced.empty()) reduced.emplace_back();

  // Before the transposition, the dimensions are in the order of falling strides.
  list.iota_sizes_.resize(reduced.size());
  for (const Digit digit : reduced) {
    const int64_t d = std::count_if(reduced.begin(), reduced.end(),
                                    [&](Digit other) { return other.stride > digit.stride; });
    list.iota_sizes_[d] = digit.size;
    list.iota_permutation_.push_back(d);
  }
  return list;
}

std::optional<std::vector<DeviceList::Digits>> DeviceList::DigitsByDimension(
    const std::vector<int64_t>& sizes) const {
  if (!is_iota()) return std::nullopt;
  std::vector<Digits> dimensions(sizes.size());
  auto next = digits_.begin();
  Digit rest;
  for (size_t d = 0; d < sizes.size(); ++d) {
    for (int64_t missing = sizes[d]; missing > 1;) {
      if (rest.size == 1) rest = *next++;
      const int64_t taken = std::min(missing, rest.size);
      if (std::max(missing, rest.size) % taken != 0) return std::nullopt;
      missing /= taken;
      rest.size /= taken;
      dimensions[d].push_back({taken, rest.stride * rest.size});
    }
  }
  return dimensions;
}

std::optional<DeviceList> DeviceList::Transposed(const std::vector<int64_t>& sizes,
                                                 const std::vector<int64_t>& permutation) const {
  const DeviceList positions = Iota(sizes, permutation);
  if (positions.digits_.size() == 1 || positions.size() != size()) return *this;
  if (const std::optional<std::vector<Digits>> dimensions = DigitsByDimension(sizes)) {
    Digits digits;
    for (const int64_t d : permutation) {
      digits.insert(digits.end(), (*dimensions)[d].begin(), (*dimensions)[d].end());
    }
    return FromDigits(digits);
  }
  if (size() > kMaxListedDevices) return std::nullopt;
  std::vector<int64_t> devices(size());
  for (int64_t i = 0; i < devices.size(); ++i) devices[i] = (*this)[positions[i]];
  return Listed(std::move(devices));
}

std::optional<DeviceList> DeviceList::WithSortedRuns(int64_t run_size) const {
  if (size() % run_size != 0) return *this;
  if (auto dimensions = DigitsByDimension({size() / run_size, run_size})) {
    Digits& digits = dimensions->front();
    Digits& run = dimensions->back();
    std::sort(run.begin(), run.end(), [](Digit a, Digit b) { return a.stride > b.stride; });
    digits.insert(digits.end(), run.begin(), run.end());
    return FromDigits(digits);
  }
  if (size() > kMaxListedDevices) return std::nullopt;
  std::vector<int64_t> devices(size());
  for (int64_t i = 0; i < devices.size(); ++i) devices[i] = (*this)[i];
  for (auto run = devices.begin(); run != devices.end(); run += run_size) {
    std::sort(run, run + run_size);
  }
  return Listed(std::move(devices));
}

int64_t DeviceList::size() const {
  if (!is_iota()) return static_cast<int64_t>(listed_.size());
  int64_t product = 1;
  for (const Digit digit : digits_) product *= digit.size;
  return product;
}

int64_t DeviceList::operator[](int64_t i) const {
  if (!is_iota()) return listed_[i];
  int64_t device = 0;
  for (size_t d = digits_.size(); d-- > 0;) {
    device += i % digits_[d].size * digits_[d].stride;
    i /= digits_[d].size;
  }
  return device;
}

bool operator==(const DeviceList& a, const DeviceList& b) {
  // A sequence has only one reduced iota.
  if (a.is_iota() && b.is_iota()) return a.digits_ == b.digits_;
  const int64_t size = a.size();
  if (size != b.size()) return false;
  for (int64_t i = 0; i < size; ++i) {
    if (a[i] != b[i]) return false;
  }
  return true;
}

int64_t Mesh::device_count() const {
  if (axes.empty()) return maximal_device ? 1 : 0;
  int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.size;
  return count;
}

int64_t ReplicaGroups::group_count() const {
  if (form == Form::kList) return static_cast<int64_t>(lists.size());
  return form == Form::kIota ? iota_group_count : mesh.device_count() / group_size(0);
}

int64_t ReplicaGroups::group_size(int64_t group) const {
  if (form == Form::kList) return static_cast<int64_t>(lists[group].size());
  if (form == Form::kIota) return iota_group_size;
  int64_t size = 1;
  for (const AxisRef& axis : axes) size *= axis.size;
  return size;
}

namespace {

// XLA escapes nothing here. We escape only what would not read back.
void PrintAxisName(std::string_view name, Output& out) {
  out << '\'';
  for (const char c : name) {
    if (c == '\'' || c == '\\' || c == '\r') out << '\\';
    out << (c == '\r' ? 'r' : c);
  }
  out << '\'';
}

}  // namespace

void Print(const DeviceList& devices, Output& out) {
  if (!devices.is_iota()) return PrintJoined(devices.listed(), ",", out);
  out << '[';
  PrintJoined(devices.iota_sizes(), ",", out);
  out << ']';
  if (devices.iota_sizes().size() == 1) return;
  out << "T(";
  PrintJoined(devices.iota_permutation(), ",", out);
  out << ')';
}

void PrintAxis(const AxisRef& axis, const Mesh& mesh, Output& out) {
  PrintAxisName(mesh.axes[axis.axis].name, out);
  if (axis.is_part) out << ":(" << axis.pre_size << ')' << axis.size;
}

void Print(const Mesh& mesh, Output& out) {
  if (mesh.maximal_device) {
    out << "maximal_mesh[device_id=" << *mesh.maximal_device << ']';
    return;
  }
  out << "mesh[";
  PrintJoined(mesh.axes, ",", out, [&](const Mesh::Axis& axis) {
    PrintAxisName(axis.name, out);
    out << '=' << axis.size;
  });
  out << ']';
  if (mesh.devices) out << ", device_ids=(" << *mesh.devices << ')';
}

void Print(const ReplicaGroups& groups, Output& out) {
  switch (groups.form) {
    case ReplicaGroups::Form::kList:
      out << '{';
      PrintJoined(groups.lists, ",", out, [&](absl::Span<const int64_t> ids) { out << ids; });
      out << '}';
      break;
    case ReplicaGroups::Form::kIota:
      out << '[' << groups.iota_group_count << ',' << groups.iota_group_size
          << "]<=" << groups.iota;
      break;
    case ReplicaGroups::Form::kMesh:
      out << groups.mesh << " {";
      PrintJoined(groups.axes, ",", out,
                  [&](const AxisRef& axis) { PrintAxis(axis, groups.mesh, out); });
      out << '}';
      break;
  }
}

}  // namespace hlo
