// Shapes and their layouts, from and to ShapeProto.

#pragma once

#include <string_view>

#include "lib/ir/module_config.h"
#include "lib/types/shape.h"
#include "parser/proto/values.pb.h"
#include "parser/proto/wire.h"

namespace hlo::proto {

// An array without a layout gets the row-major one, as in text.
Shape FromProto(const pb::ShapeProto& proto);
void ToProto(const Shape& shape, pb::ShapeProto& proto);

// As FromProto, but each distinct shape is parsed once. The bytes must outlive the cache.
class ShapeCache {
 public:
  Shape Read(std::string_view bytes, int depth = 0) {
    return shapes_.Get(bytes, [&] { return ReadNew(bytes, depth); });
  }
  // A ProgramShapeProto.
  ProgramShape ReadProgramShape(std::string_view bytes);

 private:
  Shape ReadNew(std::string_view bytes, int depth);

  BytesCache<Shape> shapes_;
};

}  // namespace hlo::proto
