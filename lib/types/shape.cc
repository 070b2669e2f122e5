#include "lib/types/shape.h"

#include <algorithm>
#include <array>
#include <mutex>

#include "absl/container/flat_hash_set.h"
#include "lib/support/arena.h"
#include "lib/support/check.h"
#include "lib/support/interned.h"
#include "lib/support/limits.h"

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
void PrintNestedShape(Shape shape, Output& out, PrintElement print) {
  out << (shape.is_buffer() ? "b(" : "(");
  for (int64_t i = 0; i < shape.tuple_size(); ++i) {
    PrintIndexedSeparator(i, out);
    print(shape.element(i));
  }
  out << ')';
}

}  // namespace

// All shapes of the process.
class Shape::Table {
 public:
  // What tells shapes apart. A null layout on an array is the row-major one.
  struct Key {
    ElementType type;
    DynamicMask dynamic = 0;
    absl::Span<const int64_t> sizes = {};
    absl::Span<const Shape> elements = {};
    const Layout* layout = nullptr;

    friend bool operator==(const Key&, const Key&) = default;
  };

  static Shape Intern(Key key) {
    static Table& table = *new Table;
    const std::lock_guard lock(table.mutex_);
    return Shape(table.FindOrAdd(key));
  }

 private:
  struct ByKey {
    using is_transparent = void;

    static Key KeyOf(const Key& key) { return key; }
    static Key KeyOf(const Node* n) {
      return {n->type, n->dynamic, n->sizes, n->elements, n->layout};
    }

    template <typename T>
    size_t operator()(const T& value) const {
      const Key key = KeyOf(value);
      return absl::HashOf(key.type, key.dynamic, key.layout, key.sizes, key.elements);
    }
    template <typename A, typename B>
    bool operator()(const A& a, const B& b) const {
      return KeyOf(a) == KeyOf(b);
    }
  };

  const Layout* RowMajor(size_t rank) {
    HLO_CHECK(rank <= kMaxRank);
    if (row_major_[rank] == nullptr) row_major_[rank] = &*Interned(Layout::Descending(rank));
    return row_major_[rank];
  }

  const Node* FindOrAdd(Key key) {
    if (key.layout == nullptr) key.layout = RowMajor(key.sizes.size());
    if (auto found = nodes_.find(key); found != nodes_.end()) return *found;
    Node* node = arena_.New(Node{.type = key.type,
                                 .dynamic = key.dynamic,
                                 .sizes = Copy(key.sizes),
                                 .elements = Copy(key.elements),
                                 .layout = key.layout});
    nodes_.insert(node);
    const bool nested = key.type == ElementType::kTuple || key.type == ElementType::kBuffer;
    nested ? CompleteNested(*node) : CompleteLeaf(*node);
    return node;
  }

  void CompleteLeaf(Node& node) {
    // XLA takes `?` to match any size, but the verifier refuses it, so it keeps its mark here.
    DynamicMask unbounded = 0;
    text_.Clear();
    text_ << node.type << '[';
    for (size_t d = 0; d < node.sizes.size(); ++d) {
      if (d > 0) text_ << ',';
      if (node.sizes[d] == kUnbounded) {
        unbounded |= DynamicMask{1} << d;
        text_ << '?';
      } else {
        text_ << (((node.dynamic >> d) & 1) != 0 ? "<=" : "") << node.sizes[d];
      }
    }
    text_ << ']';
    node.text_without_layout = text_.text().size();
    if (!node.sizes.empty() || node.layout->has_fields()) text_ << *node.layout;
    node.text = arena_.Copy(text_.text());
    node.is_dynamic = node.dynamic != 0;
    node.is_unbounded = unbounded != 0;
    node.element_count = IsArrayType(node.type) ? SaturatingProduct(node.sizes) : 0;
    node.plain = FindOrAdd({node.type, unbounded, node.sizes});
  }

  void CompleteNested(Node& node) {
    const bool is_tuple = node.type == ElementType::kTuple;
    node.holds_buffer = !is_tuple;
    node.leaf_count = is_tuple ? 0 : 1;
    node.depth = 1;
    std::vector<Shape> plain;
    plain.reserve(node.elements.size());
    for (const Shape element : node.elements) {
      node.is_dynamic |= element.is_dynamic();
      node.is_unbounded |= element.is_unbounded();
      node.holds_buffer |= element.holds_buffer();
      node.depth = std::max(node.depth, element.depth() + 1);
      if (is_tuple) node.leaf_count = SaturatingSum(node.leaf_count, element.leaf_count());
      node.node_count = SaturatingSum(node.node_count, element.node_count());
      plain.push_back(element.Plain());
    }
    node.plain = FindOrAdd({.type = node.type, .elements = plain});
  }

  template <typename T>
  absl::Span<const T> Copy(absl::Span<const T> items) {
    T* copy = arena_.AllocateArray<T>(items.size());
    std::uninitialized_copy(items.begin(), items.end(), copy);
    return {copy, items.size()};
  }

  std::mutex mutex_;
  Arena arena_;
  Output text_;
  absl::flat_hash_set<const Node*, ByKey, ByKey> nodes_;
  std::array<const Layout*, kMaxRank + 1> row_major_ = {};
};

Shape Shape::Array(ElementType type, absl::Span<const int64_t> sizes, DynamicMask dynamic) {
  return Table::Intern({type, dynamic, sizes});
}

Shape Shape::Array(ElementType type, absl::Span<const int64_t> sizes, DynamicMask dynamic,
                   const Layout& layout) {
  const Layout* interned = IsRowMajor(layout, sizes.size()) ? nullptr : &*Interned(layout);
  return Table::Intern({type, dynamic, sizes, {}, interned});
}

Shape Shape::Tuple(absl::Span<const Shape> elements) {
  return Table::Intern({.type = ElementType::kTuple, .elements = elements});
}

Shape Shape::Token() { return Table::Intern({ElementType::kToken}); }

Shape Shape::Opaque() { return Table::Intern({ElementType::kOpaque}); }

Shape Shape::Buffer(Shape array) {
  return Table::Intern({.type = ElementType::kBuffer, .elements = {&array, 1}});
}

Shape Shape::Subshape(absl::Span<const int64_t> index) const {
  Shape shape = *this;
  for (const int64_t i : index) {
    if (!shape.is_tuple() || i < 0 || i >= shape.tuple_size()) return {};
    shape = shape.element(i);
  }
  return shape;
}

void Shape::ForEachLeaf(absl::FunctionRef<void(Shape, const ShapeIndex&)> visit) const {
  ShapeIndex index;
  VisitLeaves(*this, index, visit);
}

Shape Shape::WithElementType(ElementType type) const {
  if (type == element_type()) return *this;
  return Table::Intern({type, node_->dynamic, node_->sizes, {}, node_->layout});
}

Shape Shape::WithLayout(const Layout& layout) const {
  if (&layout == node_->layout) return *this;
  return Array(element_type(), dimensions(), dynamic_mask(), layout);
}

Shape Shape::WithDynamicMask(DynamicMask dynamic) const {
  if (dynamic == dynamic_mask()) return *this;
  return Table::Intern({node_->type, dynamic, node_->sizes, {}, node_->layout});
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
  for (const Shape element : elements()) mapped.push_back(element.MapArrays(map));
  return Table::Intern({.type = element_type(), .elements = mapped});
}

void Shape::PrintWithoutLayout(Output& out) const {
  if (!node_->text.empty()) {
    out << node_->text.substr(0, node_->text_without_layout);
  } else {
    PrintNestedShape(*this, out, [&](Shape element) { element.PrintWithoutLayout(out); });
  }
}

std::string Shape::ToStringWithoutLayout() const {
  Output out;
  PrintWithoutLayout(out);
  return out.Take();
}

void Print(Shape shape, Output& out) {
  if (!shape) {
    out << "(no shape)";
  } else if (!shape.node_->text.empty()) {
    out.Append(shape.node_->text);
  } else {
    PrintNestedShape(shape, out, [&](Shape element) { Print(element, out); });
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
