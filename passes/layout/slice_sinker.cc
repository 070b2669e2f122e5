// Does like elementwise work on several slices once, on their sources:
//
//   f(x[0:4]), f(x[4:8])  ->  f(x)[0:4], f(x)[4:8]

#include <deque>
#include <tuple>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "lib/analysis/conventions.h"
#include "lib/build/build.h"
#include "lib/rewrite/editor.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

class SliceSinker {
 public:
  explicit SliceSinker(Editor& editor) : editor_(editor) {}

  void Run(Computation& computation) {
    for (Instruction* instruction : computation.instructions()) Consider(*instruction);
    while (!pending_.empty()) {
      Group& group = *pending_.front();
      pending_.pop_front();
      group.is_pending = false;
      if (group.members.size() > 1 && group.elements_missing <= 0) Sink(group);
    }
  }

 private:
  using Key = std::tuple<Opcode, Attributes, ElementType, std::vector<Instruction*>>;

  struct Group {
    std::vector<Instruction*> members;
    int64_t elements_missing = 0;  // To make the work on the whole sources no more.
    bool is_pending = false;
  };

  static bool IsOrdinary(const Instruction& x) {
    return !x.is_opaque() && !x.has_control_edges() && !IsPinned(x);
  }

  void Consider(Instruction& x) {
    if (!IsElementwise(x.opcode()) || x.user_count() == 0 || !IsOrdinary(x)) return;
    std::vector<Instruction*> sources;
    for (const Instruction* slice : x.operands()) {
      if (!slice->Is(Opcode::kSlice) || !IsOrdinary(*slice) ||
          slice->attributes() != x.operand(0)->attributes())
        return;
      sources.push_back(slice->operand(0));
      if (!SameDimensions(sources.back()->shape(), sources[0]->shape()) ||
          sources.back()->element_type() != slice->element_type())
        return;
      if (editor_.after_backend() && (x.Is(Opcode::kCopy) || MayBeOverwritten(*sources.back())))
        return;
    }
    if (editor_.HasRunTimeSize(x) || !seen_.insert(&x).second) return;
    std::unique_ptr<Group>& group =
        groups_[{x.opcode(), x.attributes(), x.element_type(), sources}];
    if (group == nullptr) group = std::make_unique<Group>();
    if (group->members.empty()) group->elements_missing = sources[0]->shape().element_count();
    group->members.push_back(&x);
    if (group->elements_missing > 0) group->elements_missing -= x.shape().element_count();
    if (!std::exchange(group->is_pending, true)) pending_.push_back(group.get());
  }

  void Sink(Group& group) {
    std::vector<Instruction*> members = std::exchange(group.members, {});
    std::erase_if(members, [](const Instruction* x) { return x->is_removed(); });
    if (members.size() < 2) return;
    const Instruction& model = *members[0];
    Values sources;
    for (const Instruction* slice : model.operands()) sources.push_back(slice->operand(0));
    const Value whole = editor_.At(model).Build(
        ApplyLike(model, sources, Shape::Array(model.element_type(), sources[0].sizes())));
    for (Instruction* x : members) {
      if (x->is_removed()) continue;
      const std::vector<Instruction*> users(x->users().begin(), x->users().end());
      if (!editor_.Replace(*x, ApplyLike(*x->operand(0), {whole}))) continue;
      for (Instruction* user : users) Consider(*user);
    }
  }

  Editor& editor_;
  absl::flat_hash_map<Key, std::unique_ptr<Group>> groups_;
  absl::flat_hash_set<const Instruction*> seen_;
  std::deque<Group*> pending_;
};

PassResult RunSliceSinker(Module& module, const PassContext& context) {
  Editor editor(module, context);
  editor.ForEachComputation({{Opcode::kSlice}},
                            [&](Computation& c) { SliceSinker(editor).Run(c); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeSliceSinker() {
  return DescribePass("slice-sinker", "Does like elementwise work on slices once, on their source.",
                      RunSliceSinker)
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
