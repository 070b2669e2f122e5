// The grammar of device iotas, meshes and mesh axes, which shardings and replica groups share.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/types/devices.h"
#include "parser/scanner.h"

namespace hlo {

// `[2,4]`: positive numbers whose product fits an int64_t.
std::vector<int64_t> ReadDeviceCounts(Scanner& in);
// Their product.
int64_t DeviceCountOf(const std::vector<int64_t>& counts);

// `[8]` or `[2,4]T(1,0)`.
// It must have `count` devices, one for each of `what`.
DeviceList ReadDeviceIota(Scanner& in, int64_t count, std::string_view what);

bool AtMesh(Scanner& in);
Mesh ReadMesh(Scanner& in);

// Reads references to the axes of one mesh, and fails if two of them overlap.
class AxisReader {
 public:
  AxisReader(Scanner& in, const Mesh& mesh) : in_(in), mesh_(mesh) {}

  // Appends `'x'` or `'x':(2)4` to `list`.
  void ReadInto(std::vector<AxisRef>& list);
  // `{'y', 'x'}`.
  std::vector<AxisRef> ReadList();
  // Likewise, but the axes must be in the order of the mesh.
  std::vector<AxisRef> ReadSortedList();

 private:
  int64_t ReadAxisName();
  AxisRef ReadAxis();
  std::string Describe(const AxisRef& axis) const;

  Scanner& in_;
  const Mesh& mesh_;
  std::vector<AxisRef> used_;
};

}  // namespace hlo
