// The type of a value: an array, a tuple, a token, an opaque handle or a buffer.

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "lib/support/interned.h"
#include "lib/support/output.h"
#include "lib/types/element_type.h"
#include "lib/types/layout.h"

namespace hlo {

// A path into nested tuples.
using ShapeIndex = std::vector<int64_t>;

// Bit d is set if dimension d is dynamic.
using DynamicMask = uint64_t;

// A handle to an interned, immutable shape: pass it by value. Reading is a load, and == compares
// everything, layouts included, as one pointer. Making a shape costs a hash lookup, and is
// thread-safe. A shape may outlive the module that it came from; the spans and the layout that it
// gives out last as long as the shape does (intern_table.h). An array always has a layout.
class Shape {
 public:
  // The size of a `?` dimension.
  static constexpr int64_t kUnbounded = INT64_MIN;

  // The null shape, which stands for "not given". Nothing can be read from it.
  [[gnu::always_inline]] Shape() = default;
  // Inlined, these are a test of one flag in a program that does not count references.
  [[gnu::always_inline]] Shape(const Shape&) = default;
  [[gnu::always_inline]] Shape& operator=(const Shape&) = default;
  [[gnu::always_inline]] ~Shape() = default;

  // The rank is at most kMaxRank, and no size but kUnbounded is negative.
  static Shape Array(ElementType type, absl::Span<const int64_t> sizes, DynamicMask dynamic = 0);
  static Shape Array(ElementType type, absl::Span<const int64_t> sizes, DynamicMask dynamic,
                     const Layout& layout);
  static Shape Scalar(ElementType type) { return Array(type, {}); }
  static Shape Tuple(absl::Span<const Shape> elements);
  static Shape Token();
  static Shape Opaque();
  static Shape Buffer(Shape array);

  explicit operator bool() const { return ref_.get() != nullptr; }
  // A word that no other shape has for as long as this one lives.
  uint64_t identity() const { return ref_.identity(); }

  ElementType element_type() const;
  bool is_array() const { return IsArrayType(element_type()); }
  bool is_scalar() const { return is_array() && rank() == 0; }
  bool is_tuple() const { return element_type() == ElementType::kTuple; }
  bool is_token() const { return element_type() == ElementType::kToken; }
  bool is_buffer() const { return element_type() == ElementType::kBuffer; }

  // Arrays. Other shapes have no dimensions and no elements.
  absl::Span<const int64_t> dimensions() const;
  int64_t dimension(int64_t d) const { return dimensions()[d]; }
  int64_t rank() const { return static_cast<int64_t>(dimensions().size()); }
  // Saturates at INT64_MAX. A dynamic size counts with its bound, an unbounded one as 1.
  int64_t element_count() const;
  DynamicMask dynamic_mask() const;
  bool is_dynamic_dimension(int64_t d) const { return ((dynamic_mask() >> d) & 1) != 0; }
  const Layout& layout() const;

  // The elements of a tuple, or the one array of a buffer.
  absl::Span<const Shape> elements() const;
  const Shape& element(int64_t i) const { return elements()[i]; }
  int64_t tuple_size() const { return static_cast<int64_t>(elements().size()); }
  // The null shape if there is nothing at `index`.
  Shape Subshape(absl::Span<const int64_t> index) const;
  // Visits what is not a tuple, in order. An empty tuple holds no leaf.
  void ForEachLeaf(absl::FunctionRef<void(Shape, const ShapeIndex&)> visit) const;

  // These look through tuples, in constant time.
  bool is_dynamic() const;
  bool is_unbounded() const;
  bool holds_buffer() const;
  int64_t leaf_count() const;
  int64_t node_count() const;
  int depth() const;

  // Static and row-major throughout; constant time.
  Shape Plain() const;
  bool is_plain() const;
  // For arrays. The layout and the dynamic marks stay, unless they are what changes.
  Shape WithElementType(ElementType type) const;
  Shape WithLayout(const Layout& layout) const;
  Shape WithDynamicMask(DynamicMask dynamic) const;
  // For any shape.
  Shape Static() const;
  Shape MapArrays(absl::FunctionRef<Shape(Shape)> map) const;

  // Without layouts, as in a signature or a message.
  void PrintWithoutLayout(Output& out) const;
  std::string ToStringWithoutLayout() const;

  friend void Print(const Shape& shape, Output& out);
  friend bool Compatible(const Shape& a, const Shape& b);
  friend bool operator==(const Shape&, const Shape&) = default;
  template <typename H>
  friend H AbslHashValue(H state, const Shape& shape) {
    return H::combine(std::move(state), shape.ref_.get());
  }

 private:
  struct Key;
  struct Node;

  explicit Shape(const Key& key);
  explicit Shape(const Node* node);

  const Node* node() const;

  internal::InternedRef ref_;
};

struct Shape::Node : internal::InternedNode {
  explicit Node(const Key& key);
  void CompleteLeaf();
  void CompleteNested();

  ElementType type;
  bool is_dynamic = false;
  bool is_unbounded = false;
  bool holds_buffer = false;
  int depth = 0;
  DynamicMask dynamic;
  absl::Span<const int64_t> sizes;
  absl::Span<const Shape> elements;
  const Layout* layout;
  const Node* plain = this;
  int64_t element_count = 0;
  int64_t leaf_count = 1;
  int64_t node_count = 1;
  std::string text;  // Empty for tuples and buffers, whose text can be very long.
  size_t text_without_layout = 0;

  // What the views above point into.
  Dimensions own_sizes;
  std::vector<Shape> own_elements;
  Interned<Layout> own_layout;  // Null if it is row-major.
  Shape own_plain;              // Null if this is plain.
};

[[gnu::always_inline]] inline Shape::Shape(const Node* node) : ref_(node) {}
[[gnu::always_inline]] inline const Shape::Node* Shape::node() const {
  return static_cast<const Node*>(ref_.get());
}
inline ElementType Shape::element_type() const { return node()->type; }
inline absl::Span<const int64_t> Shape::dimensions() const { return node()->sizes; }
inline int64_t Shape::element_count() const { return node()->element_count; }
inline DynamicMask Shape::dynamic_mask() const { return node()->dynamic; }
inline const Layout& Shape::layout() const { return *node()->layout; }
inline absl::Span<const Shape> Shape::elements() const { return node()->elements; }
inline bool Shape::is_dynamic() const { return node()->is_dynamic; }
inline bool Shape::is_unbounded() const { return node()->is_unbounded; }
inline bool Shape::holds_buffer() const { return node()->holds_buffer; }
inline int64_t Shape::leaf_count() const { return node()->leaf_count; }
inline int64_t Shape::node_count() const { return node()->node_count; }
inline int Shape::depth() const { return node()->depth; }
inline bool Shape::is_plain() const { return node()->plain == node(); }
inline Shape Shape::Plain() const { return Shape(node()->plain); }

// The same tuple structure, element types and sizes. Layouts and dynamic marks do not count.
inline bool Compatible(const Shape& a, const Shape& b) {
  return a.node()->plain == b.node()->plain;
}
// As Compatible, but any float type matches any other.
bool CompatibleIgnoringPrecision(Shape a, Shape b);
inline bool SameDimensions(const Shape& a, const Shape& b) {
  return a == b || a.dimensions() == b.dimensions();
}

}  // namespace hlo
