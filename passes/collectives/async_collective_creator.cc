// Splits each collective into a start and a done, so that other work can be scheduled between them.

#include <vector>

#include "lib/rewrite/editor.h"
#include "passes/collectives/async_pairs.h"
#include "passes/pass_info.h"

namespace hlo {
namespace {

Shape ShapeOfAll(InstructionSpan values) {
  std::vector<Shape> shapes;
  for (const Instruction* value : values) shapes.push_back(value->shape());
  return Shape::Tuple(shapes);
}

Instruction* StartOfItsOwn(const Instruction& collective, Opcode start, Rewriter& b) {
  // A permute that works in place has the place to write to, and offsets, as further operands.
  const InstructionSpan data = collective.operands().subspan(
      0, collective.Has(attr::kPermuteSliceSizes) ? 1 : InstructionSpan::npos);
  const Shape shape = collective.Is(Opcode::kAllReduce)
                          ? collective.shape()
                          : Shape::Tuple({data.size() == 1 ? data[0]->shape() : ShapeOfAll(data),
                                          collective.shape()});
  return b.Add(
      {start, shape, collective.operands(), collective.attributes(), collective.callees()});
}

Instruction* StartOfWrapper(const Instruction& collective, Editor& editor) {
  Computation* wrapper = editor.module().NewComputation("async_computation");
  wrapper->set_execution_thread(collective.parent()->execution_thread());
  Rewriter& inner = editor.In(*wrapper);
  std::vector<Instruction*> parameters;
  for (const Instruction* operand : collective.operands()) {
    parameters.push_back(inner.Parameter(std::ssize(parameters), operand->shape(),
                                         StrCat("param_", parameters.size())));
  }
  wrapper->set_root(inner.Clone(collective, parameters));
  editor.module().AddComputation(wrapper);
  Attributes attributes;
  if (wrapper->execution_thread() != kMainThread) {
    attributes =
        attributes.With(attr::kAsyncExecutionThread, std::string(wrapper->execution_thread()));
  }
  const Shape shape = Shape::Tuple({ShapeOfAll(parameters), collective.shape()});
  return editor.At(collective)
      .Add({Opcode::kAsyncStart, shape, collective.operands(), attributes, {wrapper}},
           StrCat(collective.opcode(), "-start"));
}

void MakeAsynchronous(Instruction& collective, Editor& editor) {
  const std::optional<AsyncOpcodes> own = AsyncOpcodesOf(collective.opcode());
  Instruction* start = own ? StartOfItsOwn(collective, own->start, editor.At(collective))
                           : StartOfWrapper(collective, editor);
  Rewriter& b = editor.At(collective);
  Instruction* done = b.Add({own ? own->done : Opcode::kAsyncDone, collective.shape(), {start}},
                            StrCat(collective.opcode(), "-done"));
  for (Instruction* half : {start, done}) {
    half->set_metadata(collective.metadata());
    half->mutable_annotations().frontend_attributes = collective.annotations().frontend_attributes;
  }
  start->set_backend_config(collective.backend_config());
  done->set_sharding(collective.sharding());
  while (!collective.control_predecessors().empty()) {
    start->AddControlPredecessor(collective.control_predecessors()[0]);
    collective.RemoveControlPredecessor(collective.control_predecessors()[0]);
  }
  b.Substitute(&collective, done);
  editor.NoteChange();
}

PassResult RunAsyncCollectiveCreator(Module& module, const PassContext& context,
                                     const CollectiveKinds& kinds) {
  Editor editor(module, context);
  editor.ForEach(
      {}, [&](const Instruction& x) { return IsCollective(x.opcode()) && kinds.Has(x.opcode()); },
      [&](Instruction& collective) { MakeAsynchronous(collective, editor); });
  return editor.Finish();
}

}  // namespace

PassInfo DescribeAsyncCollectiveCreator() {
  return DescribePass<CollectiveKinds>("async-collective-creator",
                                       "Splits collectives into a start and a done.",
                                       RunAsyncCollectiveCreator, CollectiveKinds::Options())
      .Keeping(Keeps::kValue);
}

}  // namespace hlo
