// Gives each large size a small one, so that operations that fit together still do.

#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lib/types/shape.h"

namespace hlo::validate {

class SizeMap {
 public:
  // Makes a dimension that the reshape splits or merges stay the product of its parts. Call it
  // before Apply. The first reshape to mention a size decides.
  void RespectReshape(Shape from, Shape to);

  // The result is static and row-major.
  Shape Apply(Shape shape);

 private:
  int64_t Small(int64_t size);

  std::map<int64_t, std::vector<int64_t>> parts_;  // Each is smaller than the whole.
  std::map<int64_t, int64_t> small_;
};

}  // namespace hlo::validate
