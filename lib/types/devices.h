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
  // `permutation` permutes `sizes`, which are positive and whose product fits an int64_t. Both are
  // reduced as XLA does.
  static DeviceList Iota(const std::vector<int64_t>& sizes,
                         const std::vector<int64_t>& permutation);

  // The sequence laid out as an array of `sizes`, with its dimensions permuted. As in XLA, an iota
  // stays one if its dimensions and `sizes` nest, and is spelled out otherwise. Nothing is returned
  // if that would take more than kMaxListedDevices. A sequence that does not fill `sizes` exactly
  // is invalid, and is left as it is for the verifier to find.
  std::optional<DeviceList> Transposed(const std::vector<int64_t>& sizes,
                                       const std::vector<int64_t>& permutation) const;
  // Likewise, with each run of `run_size` devices sorted.
  std::optional<DeviceList> WithSortedRuns(int64_t run_size) const;

  bool is_iota() const { return !iota_sizes_.empty(); }
  int64_t size() const;
  int64_t operator[](int64_t i) const;

  const std::vector<int64_t>& listed() const { return listed_; }
  const std::vector<int64_t>& iota_sizes() const { return iota_sizes_; }
  const std::vector<int64_t>& iota_permutation() const { return iota_permutation_; }

  // The same sequence, in whichever form.
  friend bool operator==(const DeviceList& a, const DeviceList& b);

 private:
  // One dimension of an iota: `size` steps, each of which adds `stride` to the device id.
  struct Digit {
    int64_t size = 1;
    int64_t stride = 1;
    friend bool operator==(Digit, Digit) = default;
  };
  using Digits = std::vector<Digit>;

  static DeviceList FromDigits(const Digits& digits);
  // The digits that make up each of `sizes`, or nothing if the two do not nest.
  std::optional<std::vector<Digits>> DigitsByDimension(const std::vector<int64_t>& sizes) const;

  Digits digits_;  // The iota's dimensions in transposed order.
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
  int64_t size = 1;  // Of the part, or of the whole axis.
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

// `0,2,1,3` or `[2,2]T(1,0)`.
void Print(const DeviceList& devices, Output& out);
// `'x'` or `'x':(2)4`.
void PrintAxis(const AxisRef& axis, const Mesh& mesh, Output& out);
void Print(const Mesh& mesh, Output& out);
void Print(const ReplicaGroups& groups, Output& out);

}  // namespace hlo
