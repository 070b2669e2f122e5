// Shape rules of transfers to the host and between devices, and of starting and finishing them.

#include "lib/infer/rules.h"

namespace hlo::shape_rule {
namespace {

// What comes in is given by element 0 of the written shape.
ShapeOr IncomingShape(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireWrittenShape());
  if (op.written().is_tuple() && op.written().tuple_size() > 0) return op.written().element(0);
  return op.Reject("gives a tuple that starts with the data, but has the shape {}", op.written());
}

// Element `index` of the operand, which holds the state of an operation in flight.
ShapeOr PartOfStart(Inference& op, int64_t index) {
  if (op.shape(0).is_tuple() && index < op.shape(0).tuple_size()) return op.shape(0).element(index);
  return op.Reject("needs the tuple that its start gives, but got {}", op.operand(0));
}

Shape ContextShape() { return Shape::Scalar(ElementType::kU32); }

}  // namespace

ShapeOr Infeed(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireToken(0));
  HLO_ASSIGN_OR_RETURN(const Shape data, IncomingShape(op));
  return op.Tuple({data, Shape::Token()});
}

ShapeOr Outfeed(Inference& op) {
  HLO_RETURN_IF_ERROR(op.RequireToken(1));
  if (op.Has(attr::kOutfeedShape) && !Compatible(op.Get(attr::kOutfeedShape), op.shape(0))) {
    return op.Reject("has outfeed_shape={}, but got {}", op.Get(attr::kOutfeedShape),
                     op.operand(0));
  }
  return Shape::Token();
}

ShapeOr Send(Inference& op) { return op.Tuple({op.shape(0), ContextShape(), Shape::Token()}); }

ShapeOr Recv(Inference& op) {
  HLO_ASSIGN_OR_RETURN(const Shape data, IncomingShape(op));
  return op.Tuple({data, ContextShape(), Shape::Token()});
}

ShapeOr RecvDone(Inference& op) {
  HLO_ASSIGN_OR_RETURN(const Shape data, PartOfStart(op, 0));
  return op.Tuple({data, Shape::Token()});
}

ShapeOr CopyStart(Inference& op) { return op.Tuple({op.shape(0), op.shape(0), ContextShape()}); }

ShapeOr CopyDone(Inference& op) { return PartOfStart(op, 0); }

ShapeOr ResultOfStart(Inference& op) { return PartOfStart(op, 1); }

ShapeOr StartShape(Inference& op, Shape input, Shape output) {
  Shapes elements = {input, output};
  if (op.written() && op.written().tuple_size() > 2) {
    const absl::Span<const Shape> context = op.written().elements().subspan(2);
    elements.insert(elements.end(), context.begin(), context.end());
  }
  return op.Tuple(elements);
}

}  // namespace hlo::shape_rule
