#include "lib/generate/draft.h"

#include <numeric>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_replace.h"

namespace hlo::generate {

int64_t Form::count() const { return absl::c_accumulate(sizes, int64_t{1}, std::multiplies<>()); }

void Print(const Form& form, Output& out) {
  out << form.type << (form.is_dynamic ? "[<=" : "[") << StrJoin(form.sizes, ",") << ']';
}

std::string TupleOf(const Forms& forms) { return StrCat('(', hlo::StrJoin(forms, ", "), ')'); }

std::string Braced(const Sizes& sizes) { return StrCat('{', StrJoin(sizes, ","), '}'); }

// Each module has a few features in plenty. With all at once, few rewrites would apply.
Draft::Draft(uint64_t seed)
    : random_(DeriveSeed(seed, 0)),
      has_effects_(OneIn(2)),
      has_control_edges_(OneIn(3)),
      has_shardings_(OneIn(4)),
      has_layouts_(OneIn(3)),
      has_bitcasts_(has_layouts_ && OneIn(2)),
      has_fusions_(OneIn(4)),
      has_run_time_sizes_(OneIn(4)),
      favourite_type_(AnyOf({ElementType::kF32, ElementType::kF32, ElementType::kS32})),
      favourite_family_(static_cast<int>(Below(5))) {
  text_ << "HloModule seed_" << seed << (OneIn(6) ? ", is_scheduled=true" : "") << "\n";
}

ElementType Draft::AnyType() {
  using enum ElementType;
  if (!OneIn(3)) return favourite_type_;
  return AnyOf({kF32, kF32, kS32, kPred, kPred, kF64, kF16, kBF16, kBF16,     kS8,
                kS64, kU8,  kU32, kU64,  kS16,  kS4,  kC64, kC128, kF8E4M3FN, kF8E5M2});
}

Form Draft::AnyForm() {
  Form form = {AnyType()};
  for (int rank = AnyOf({0, 1, 1, 2, 2, 2, 3}); rank > 0; --rank) form.sizes.push_back(AnySize());
  return form;
}

Sizes Draft::AnyPermutation(int64_t rank) {
  Sizes order(rank);
  std::iota(order.begin(), order.end(), 0);
  for (int64_t i = 1; i < rank; ++i) std::swap(order[i], order[Below(i + 1)]);
  return order;
}

Name Draft::Make(const Form& form) {
  constexpr int kMaxDepth = 7;
  constexpr int64_t kEnoughInstructions = 120;
  const bool must_stop =
      depth_ >= kMaxDepth || last_number_ > kEnoughInstructions || form.count() > 256;
  if (OneIn(must_stop ? 2 : 4)) {
    Names known;
    for (const auto& [its_form, name] : scope().values) {
      if (its_form == form) known.push_back(name);
    }
    if (!known.empty()) return OneIn(2) ? known.back() : known[Below(known.size())];
  }
  Name name;
  ++depth_;
  for (int attempt = 0; name.empty() && !must_stop && attempt < 12 - depth_; ++attempt) {
    static constexpr Recipe (*kFamilies[])(Draft&) = {
        AnyArithmetic, AnyMovement,   AnyContraction, AnyStructure,  AnyLowerable,
        AnyMovement,   AnyArithmetic, AnyEffect,      AnyArithmetic,
    };
    const int64_t family = OneIn(2) ? favourite_family_ : Below(std::size(kFamilies));
    if (form == kToken || form.is_dynamic) {
      const auto other = form.is_dynamic ? AnyArithmetic : AnyEffect;
      name = (OneIn(3) ? AnyStructure : other)(*this)(*this, form);
    } else if (has_bitcasts_ && OneIn(6)) {
      name = Bitcast(*this, form);
    } else {
      name = kFamilies[family](*this)(*this, form);
    }
  }
  --depth_;
  return name.empty() ? Leaf(form) : name;
}

Names Draft::MakeEach(const Forms& forms) {
  Names names;
  for (const Form& form : forms) names.push_back(Make(form));
  return names;
}

Name Draft::Leaf(const Form& form) {
  const bool is_entry = scope().kind == Scope::Kind::kEntry;
  if (form == kToken) return is_entry || OneIn(4) ? Emit(form, "after-all", {}) : Input(form);
  if (!form.is_dynamic) return OneIn(4) ? AnyConstant(form) : Input(form);
  return Emit(form, "set-dimension-size",
              {Leaf(form.With(form.sizes)), Splat({ElementType::kS32}, form.sizes[0] - 1)},
              ", dimensions={0}");
}

Name Draft::Input(const Form& form) {
  const size_t number = scope().inputs.size();
  const std::string shape = ShapeText(form);
  Name name = scope().kind == Scope::Kind::kOnTuple
                  ? AddLine("in", StrCat(shape, " get-tuple-element(", scope().lines[0].name,
                                         "), index=", number))
                  : AddLine("in", StrCat(shape, " parameter(", number, ')'));
  scope().inputs.push_back(form);
  scope().input_names.push_back(name);
  scope().values.emplace_back(form, name);
  return name;
}

std::string Draft::ElementText(ElementType type, int element) {
  if (type == ElementType::kPred) return element != 0 ? "true" : "false";
  if (IsComplex(type)) return StrCat('(', element, ", 0)");
  return StrCat(IsUnsigned(type) ? std::abs(element) : element);
}

Name Draft::Splat(const Form& form, int element) {
  Name scalar = Emit(form.Scalar(), "constant", {ElementText(form.type, element)});
  return form.rank() == 0 ? scalar : Emit(form, "broadcast", {scalar}, ", dimensions={}");
}

Name Draft::AnyConstant(const Form& form) {
  if (form.is_dynamic) return Leaf(form);
  if (form.rank() > 0 && OneIn(3)) {
    if (form.type != ElementType::kPred && OneIn(2)) {
      return Emit(form, "iota", {}, StrCat(", iota_dimension=", Below(form.rank())));
    }
    if (form.rank() > 1) return OneIn(4) ? Emit(form, "constant", {"{...}"}) : Splat(form, 1);
    Names elements;
    for (int64_t i = 0; i < form.count(); ++i) {
      elements.push_back(ElementText(form.type, static_cast<int>(Below(6)) - 2));
    }
    return Emit(form, "constant", {StrCat('{', StrJoin(elements, ", "), '}')});
  }
  if (!IsFloat(form.type) || !OneIn(3)) return Splat(form, AnyOf({0, 0, 1, 1, -1, 2, 3, 4}));
  const char* infinity = BitWidth(form.type) > 8 ? "-inf" : "-4";
  Name scalar = Emit(form.Scalar(), "constant", {AnyOf({"0.5", "-0", "0.1", "-2.5", infinity})});
  return form.rank() == 0 ? scalar : Emit(form, "broadcast", {scalar}, ", dimensions={}");
}

Name Draft::AddLine(std::string_view stem, std::string text) {
  Name name = StrCat(stem.substr(0, stem.find('-')), '_', NextNumber());
  scope().lines.push_back({name, std::move(text)});
  return name;
}

std::string Draft::ShapeText(const Form& form) {
  const bool has_layout = has_layouts_ && form.rank() > 1 && OneIn(has_bitcasts_ ? 2 : 3);
  return StrCat(form, has_layout ? Braced(AnyPermutation(form.rank())) : "");
}

Name Draft::Emit(const Form& form, std::string_view opcode, const Names& operands,
                 std::string_view attributes) {
  // A run-time size holds even where a shape does not show it.
  const bool hides_size = form.is_dynamic && opcode != "set-dimension-size" && OneIn(2);
  const std::string shape = ShapeText(hides_size ? form.With(form.sizes) : form);
  std::string all(attributes);
  // The roots of a conditional's branches must agree in their shardings.
  const bool may_shard = scope().kind != Scope::Kind::kOnTuple && opcode != "conditional";
  if (has_shardings_ && may_shard && form != kToken && OneIn(3)) {
    Sizes tiles(form.rank(), 1);
    if (!tiles.empty()) tiles[Below(form.rank())] = 2;
    all += tiles.empty() || OneIn(2)
               ? ", sharding={replicated}"
               : StrCat(", sharding={devices=[", StrJoin(tiles, ","), "]<=[2]}");
  }
  Name name = Emit(shape, opcode, operands, all);
  scope().values.emplace_back(form, name);
  return name;
}

Name Draft::Emit(std::string_view shape, std::string_view opcode, const Names& operands,
                 std::string_view attributes) {
  std::string text = StrCat(shape, ' ', opcode, '(', StrJoin(operands, ", "), ')', attributes);
  const std::vector<Scope::Line>& lines = scope().lines;
  if (!next_predecessor_.empty()) {
    text += StrCat(", control-predecessors={", std::exchange(next_predecessor_, {}), '}');
  } else if (has_control_edges_ && !lines.empty() && OneIn(6)) {
    const int64_t back = Below(std::min<size_t>(lines.size(), 8));
    text += StrCat(", control-predecessors={", lines.rbegin()[back].name, '}');
  }
  return AddLine(opcode, std::move(text));
}

Name Draft::Element(const Name& tuple, const Forms& forms, size_t index) {
  return Emit(forms[index], "get-tuple-element", {tuple}, StrCat(", index=", index));
}

void Draft::Open(Scope::Kind kind) {
  scopes_.push_back({kind});
  if (kind == Scope::Kind::kOnTuple) AddLine("state", StrCat(Scope::kInputTuple, " parameter(0)"));
}

Callee Draft::Close(const Name& root, Forms results) {
  const Scope done = std::move(scope());
  scopes_.pop_back();
  const bool is_entry = done.kind == Scope::Kind::kEntry;
  const Name name = is_entry ? "main" : StrCat("f_", NextNumber());
  const std::string tuple = TupleOf(done.inputs);
  text_ << (is_entry ? "\nENTRY " : "\n") << name << " {\n";
  for (const Scope::Line& line : done.lines) {
    text_ << (line.name == root ? "  ROOT " : "  ") << line.name << " = "
          << absl::StrReplaceAll(line.text, {{std::string(Scope::kInputTuple), tuple}}) << '\n';
  }
  text_ << "}\n";
  return {name, done.inputs, std::move(results)};
}

Name Draft::Combiner(ElementType type, std::string_view opcode) {
  Open(Scope::Kind::kCalled);
  const Name root = Emit(ToString(Form{type}), opcode, {Input({type}), Input({type})});
  return Close(root).name;
}

bool Draft::in_fusion() const {
  return absl::c_any_of(scopes_, [](const Scope& s) { return s.kind == Scope::Kind::kFused; });
}

}  // namespace hlo::generate
