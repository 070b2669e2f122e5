// Arrangements of devices, as shardings and replica groups name them.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lib/support/output.h"

namespace hlo {

// A sequence of device ids: a list, or an iota `[4,2]T(1,0)`, which takes no memory per device.
class DeviceList {
 public:
  DeviceList() = default;
  static DeviceList Listed(std::vector<int64_t> devices);
  // `permutation` permutes `sizes`, whose product fits an int64_t. Both are reduced as XLA does.
  static DeviceList Iota(std::vector<int64_t> sizes, std::vector<int64_t> permutation);

  bool is_iota() const { return !iota_sizes_.empty(); }
  int64_t size() const;
  int64_t operator[](int64_t i) const;

  const std::vector<int64_t>& listed() const { return listed_; }
  const std::vector<int64_t>& iota_sizes() const { return iota_sizes_; }
  const std::vector<int64_t>& iota_permutation() const { return iota_permutation_; }

 private:
  std::vector<int64_t> listed_;
  std::vector<int64_t> iota_sizes_;
  std::vector<int64_t> iota_permutation_;
};

struct Mesh {
  struct Axis {
    std::string name;
    int64_t size = 1;
  };

  int64_t device_count() const;

  std::vector<Axis> axes;
  std::optional<DeviceList> devices;      // Absent for 0, 1, 2, ...
  std::optional<int64_t> maximal_device;  // `maximal_mesh[device_id=5]`.
};

// An axis of a mesh, or the part `'x':(pre_size)size` of one.
struct AxisRef {
  int64_t axis = 0;
  bool is_part = false;
  int64_t pre_size = 1;
  int64_t size = 1;
};

// The groups of a collective, in the form in which they were written. By default `{}`.
struct ReplicaGroups {
  enum class Form : uint8_t { kList, kIota, kMesh };

  // 0 for `{}`, which means one group of everybody.
  int64_t group_count() const;
  int64_t group_size(int64_t group) const;

  Form form = Form::kList;
  std::vector<std::vector<int64_t>> lists;
  // kIota: `[iota_group_count,iota_group_size]<=iota`.
  int64_t iota_group_count = 0;
  int64_t iota_group_size = 0;
  DeviceList iota;
  // kMesh: a group is the devices that differ only along `axes`.
  Mesh mesh;
  std::vector<AxisRef> axes;
};

void Print(const Mesh& mesh, Output& out);
void Print(const ReplicaGroups& groups, Output& out);

}  // namespace hlo
