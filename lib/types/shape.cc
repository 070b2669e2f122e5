#include "lib/types/shape.h"

#include <algorithm>
#include <array>
#include <functional>
#include <mutex>

#include "lib/support/check.h"
#include "lib/support/limits.h"
#include "lib/support/text_hash.h"

namespace hlo {
namespace {

int64_t SaturatingProduct(absl::Span<const int64_t> sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) {
    if (size == 0) return 0;
    if (size != Shape::kUnbounded && __builtin_mul_overflow(product, size, &product)) {
      product = INT64_MAX;
    }
  }
  return product;
}

int64_t SaturatingSum(int64_t a, int64_t b) { return a > INT64_MAX - b ? INT64_MAX : a + b; }

bool IsRowMajor(const Layout& layout, size_t rank) {
  auto expected = static_cast<int64_t>(rank);
  return layout.minor_to_major.size() == rank && !layout.has_fields() &&
         std::all_of(layout.minor_to_major.begin(), layout.minor_to_major.end(),
                     [&](int64_t d) { return d == --expected; });
}

const Layout& RowMajorLayout(size_t rank) {
  HLO_CHECK(rank <= kMaxRank);
  static std::array<std::once_flag, kMaxRank + 1> made;
  static std::array<const Layout*, kMaxRank + 1> layouts;
  std::call_once(made[rank], [rank] { layouts[rank] = new Layout(Layout::Descending(rank)); });
  return *layouts[rank];
}

void VisitLeaves(Shape shape, ShapeIndex& index,
                 absl::FunctionRef<void(Shape, const ShapeIndex&)> visit) {
  if (!shape.is_tuple()) return visit(shape, index);
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    index.push_back(i);
    VisitLeaves(shape.element(i), index, visit);
    index.pop_back();
  }
}

template <typename PrintElement>
void PrintNestedShape(const Shape& shape, Output& out, PrintElement print) {
  out << (shape.is_buffer() ? "b(" : "(");
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    PrintIndexedSeparator(i, out);
    print(shape.element(i));
  }
  out << ')';
}

}  // namespace

// What tells shapes apart.
struct Shape::Key {
  uint64_t Hash() const {
    uint64_t hash = MixWords(dynamic, layout.identity() + static_cast<uint64_t>(type));
    for (const int64_t size : sizes) hash = MixWords(hash, size);
    for (const Shape& element : elements) hash = MixWords(hash, element.identity());
    return hash;
  }

  bool Describes(const Node& node) const {
    return type == node.type && dynamic == node.dynamic && layout == node.own_layout &&
           sizes == node.sizes && elements == node.elements;
  }

  ElementType type;
  DynamicMask dynamic = 0;
  absl::Span<const int64_t> sizes = {};
  absl::Span<const Shape> elements = {};
  Interned<Layout> layout = {};  // Null for the row-major one.
};

Shape::Shape(const Key& key)
    : ref_(internal::InternedRef::Intern<Node>(
          key.Hash(), [&](const Node& known) { return key.Describes(known); },
          [&] { return std::make_unique<Node>(key); })) {}

Shape::Node::Node(const Key& key)
    : type(key.type),
      dynamic(key.dynamic),
      layout(key.layout ? &*key.layout : &RowMajorLayout(key.sizes.size())),
      own_sizes(key.sizes.begin(), key.sizes.end()),
      own_elements(key.elements.begin(), key.elements.end()),
      own_layout(key.layout) {
  sizes = own_sizes;
  elements = own_elements;
  type == ElementType::kTuple || type == ElementType::kBuffer ? CompleteNested() : CompleteLeaf();
  if (own_plain) plain = own_plain.node();
}

void Shape::Node::CompleteLeaf() {
  // XLA takes `?` to match any size, but the verifier refuses it, so it keeps its mark here.
  DynamicMask unbounded = 0;
  Output out;
  out << type << '[';
  for (size_t d = 0; d < sizes.size(); ++d) {
    if (d > 0) out << ',';
    if (sizes[d] == kUnbounded) {
      unbounded |= DynamicMask{1} << d;
      out << '?';
    } else {
      out << (((dynamic >> d) & 1) != 0 ? "<=" : "") << sizes[d];
    }
  }
  out << ']';
  text_without_layout = out.text().size();
  if (!sizes.empty() || layout->has_fields()) out << *layout;
  text = out.text();
  is_dynamic = dynamic != 0;
  is_unbounded = unbounded != 0;
  element_count = IsArrayType(type) ? SaturatingProduct(sizes) : 0;
  if (dynamic != unbounded || own_layout) own_plain = Shape(Key{type, unbounded, sizes});
}

void Shape::Node::CompleteNested() {
  const bool is_tuple = type == ElementType::kTuple;
  holds_buffer = !is_tuple;
  leaf_count = is_tuple ? 0 : 1;
  depth = 1;
  for (const Shape& element : elements) {
    is_dynamic |= element.is_dynamic();
    is_unbounded |= element.is_unbounded();
    holds_buffer |= element.holds_buffer();
    depth = std::max(depth, element.depth() + 1);
    if (is_tuple) leaf_count = SaturatingSum(leaf_count, element.leaf_count());
    node_count = SaturatingSum(node_count, element.node_count());
  }
  if (std::all_of(elements.begin(), elements.end(), std::mem_fn(&Shape::is_plain))) return;
  std::vector<Shape> plain_elements;
  plain_elements.reserve(elements.size());
  for (const Shape& element : elements) plain_elements.push_back(element.Plain());
  own_plain = Shape(Key{.type = type, .elements = plain_elements});
}

Shape Shape::Array(ElementType type, absl::Span<const int64_t> sizes, DynamicMask dynamic) {
  return Shape(Key{type, dynamic, sizes});
}

Shape Shape::Array(ElementType type, absl::Span<const int64_t> sizes, DynamicMask dynamic,
                   const Layout& layout) {
  if (IsRowMajor(layout, sizes.size())) return Array(type, sizes, dynamic);
  return Shape(Key{type, dynamic, sizes, {}, Interned(layout)});
}

Shape Shape::Tuple(absl::Span<const Shape> elements) {
  return Shape(Key{.type = ElementType::kTuple, .elements = elements});
}

Shape Shape::Token() { return Shape(Key{ElementType::kToken}); }

Shape Shape::Opaque() { return Shape(Key{ElementType::kOpaque}); }

Shape Shape::Buffer(Shape array) {
  return Shape(Key{.type = ElementType::kBuffer, .elements = {&array, 1}});
}

Shape Shape::Subshape(absl::Span<const int64_t> index) const {
  const Shape* shape = this;
  for (const int64_t i : index) {
    if (!shape->is_tuple() || i < 0 || i >= shape->tuple_size()) return {};
    shape = &shape->element(i);
  }
  return *shape;
}

void Shape::ForEachLeaf(absl::FunctionRef<void(Shape, const ShapeIndex&)> visit) const {
  ShapeIndex index;
  VisitLeaves(*this, index, visit);
}

Shape Shape::WithElementType(ElementType type) const {
  if (type == element_type()) return *this;
  return Shape(Key{type, node()->dynamic, node()->sizes, {}, node()->own_layout});
}

Shape Shape::WithLayout(const Layout& layout) const {
  if (&layout == node()->layout) return *this;
  return Array(element_type(), dimensions(), dynamic_mask(), layout);
}

Shape Shape::WithDynamicMask(DynamicMask dynamic) const {
  if (dynamic == dynamic_mask()) return *this;
  return Shape(Key{node()->type, dynamic, node()->sizes, {}, node()->own_layout});
}

Shape Shape::Static() const {
  if (!is_dynamic()) return *this;
  return MapArrays([](Shape array) { return array.WithDynamicMask(array.Plain().dynamic_mask()); });
}

Shape Shape::MapArrays(absl::FunctionRef<Shape(Shape)> map) const {
  if (is_array()) return map(*this);
  if (elements().empty()) return *this;
  std::vector<Shape> mapped;
  mapped.reserve(elements().size());
  for (const Shape& element : elements()) mapped.push_back(element.MapArrays(map));
  return Shape(Key{.type = element_type(), .elements = mapped});
}

void Shape::PrintWithoutLayout(Output& out) const {
  if (!node()->text.empty()) {
    out << std::string_view(node()->text).substr(0, node()->text_without_layout);
  } else {
    PrintNestedShape(*this, out, [&](const Shape& element) { element.PrintWithoutLayout(out); });
  }
}

std::string Shape::ToStringWithoutLayout() const {
  Output out;
  PrintWithoutLayout(out);
  return out.Take();
}

void Print(const Shape& shape, Output& out) {
  if (!shape) {
    out << "(no shape)";
  } else if (!shape.node()->text.empty()) {
    out.Append(shape.node()->text);
  } else {
    PrintNestedShape(shape, out, [&](const Shape& element) { Print(element, out); });
  }
}

bool CompatibleIgnoringPrecision(Shape a, Shape b) {
  if (Compatible(a, b)) return true;
  if (a.is_array()) {
    return IsFloat(a.element_type()) && IsFloat(b.element_type()) && SameDimensions(a, b);
  }
  return a.element_type() == b.element_type() &&
         std::equal(a.elements().begin(), a.elements().end(), b.elements().begin(),
                    b.elements().end(), CompatibleIgnoringPrecision);
}

}  // namespace hlo
