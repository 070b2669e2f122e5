#include "passes/target/lowerings.h"

#include <algorithm>
#include <set>
#include <utility>

#include "lib/support/check.h"
#include "passes/cleanup/dce.h"
#include "passes/elementwise/elementwise_expander.h"
#include "passes/precision/complex_expander.h"
#include "passes/target/types.h"

namespace hlo {
namespace {

// A round removes all but what a lowering makes for an earlier one, such as a call or a narrow
// type. Only lowerings that lead back to each other take more than a few.
constexpr int kMaxLoweringRounds = 8;

class LoweringList {
 public:
  using Test = std::function<bool(const Instruction&)>;

  explicit LoweringList(std::shared_ptr<const Target> target) : target_(std::move(target)) {}

  // Takes these opcodes, and the custom calls of these targets, if the target lacks them.
  Test Lacks(std::vector<Opcode> opcodes, std::set<std::string_view> calls = {}) const {
    return [target = target_, opcodes = std::move(opcodes),
            calls = std::move(calls)](const Instruction& i) {
      const bool is_listed = i.Is(Opcode::kCustomCall)
                                 ? calls.contains(i.Get(attr::kCustomCallTarget))
                                 : std::ranges::count(opcodes, i.opcode()) != 0;
      return is_listed && !target->HasOperation(i);
    };
  }

  void Add(std::string_view name, Test takes, const std::vector<PassSetting>& settings = {}) {
    const PassInfo* info = internal::FindPass(passes_, name);
    HLO_CHECK(info != nullptr);
    lowerings_.push_back(
        {name, std::move(takes), WithTarget(info->configure(settings).value(), target_)});
  }

  void AddWidening() {
    const auto takes = [target = target_](const Instruction& i) {
      const std::optional<ElementType> type = target->LackedType(i);
      return type && target->Widened(*type);
    };
    const auto run = [target = target_](Module& module, const PassContext& context) {
      return WidenTypes(module, context, *target);
    };
    lowerings_.push_back(
        {kWideningPass,
         takes,
         {.name = std::string(kWideningPass), .function = run, .is_built_in = true}});
  }

  std::vector<Lowering> Take() { return std::move(lowerings_); }

 private:
  std::shared_ptr<const Target> target_;
  std::vector<PassInfo> passes_ = BuiltInPasses();
  std::vector<Lowering> lowerings_;
};

PassResult RunIfCalledFor(const Lowering& lowering, const Target& target, Module& module,
                          const PassContext& context) {
  if (!lowering.takes) return lowering.pass.Run(module, context);
  std::vector<const Instruction*> taken;
  for (const Computation* computation : module.computations()) {
    for (const Instruction* i : computation->instructions()) {
      if (lowering.takes(*i) && !target.Allows(*i)) taken.push_back(i);
    }
  }
  if (taken.empty()) return false;
  HLO_ASSIGN_OR_RETURN(const bool changed, lowering.pass.Run(module, context));
  if (!changed) return false;
  // A comparator or a reducer that is left without callers may have what the target lacks too.
  HLO_RETURN_IF_ERROR(RunDce(module, context).status());
  const int64_t lowered = std::ranges::count_if(taken, [&](const Instruction* i) {
    return i->is_removed() || !i->parent()->is_in_module() || target.Allows(*i);
  });
  if (context.rules != nullptr && lowered != 0) context.rules->counts[lowering.name] += lowered;
  return true;
}

}  // namespace

Pass WithTarget(Pass pass, const std::shared_ptr<const Target>& target) {
  pass.function = [run = pass.function, target](Module& module, PassContext context) {
    context.target = target.get();
    return run(module, context);
  };
  return pass;
}

std::vector<Lowering> LoweringsFor(const std::shared_ptr<const Target>& target) {
  using enum Opcode;
  LoweringList list(target);
  list.Add("dce", [](const Instruction& i) {
    return i.is_dead() || (i.parent()->call_sites().empty() && !i.parent()->is_entry());
  });
  // No lowering looks into a fusion.
  list.Add("defuser", [fusion = list.Lacks({kFusion})](const Instruction& i) {
    return fusion(i) || i.parent()->is_fused();
  });
  list.Add("call-inliner", list.Lacks({kCall}), {{"force", "true"}});
  list.Add("rewrite", nullptr);
  list.Add("async-collective-replacer",
           list.Lacks({kAllGatherStart, kAllReduceStart, kAsyncStart, kCollectivePermuteStart}));
  list.Add("cse_barrier_expander", list.Lacks({kOptimizationBarrier}));
  list.Add("select_and_scatter_expander", list.Lacks({kSelectAndScatter}));
  list.Add("gather_expander", list.Lacks({kGather}), {{"mode", "all"}});
  list.Add("scatter_expander", list.Lacks({kScatter}));
  // Those loops convert only what they load. The formulas below are rounded only at their ends.
  list.AddWidening();

  list.Add("batchnorm_expander",
           list.Lacks({kBatchNormGrad, kBatchNormInference, kBatchNormTraining}));
  list.Add("dimension-size-expander", list.Lacks({kGetDimensionSize}));
  list.Add("eigh_expander", list.Lacks({}, {"Eigh"}));
  list.Add("qr_expander", list.Lacks({}, {"Qr", "ProductOfElementaryHouseholderReflectors"}));
  list.Add("cholesky_expander", list.Lacks({kCholesky}));
  list.Add("triangular_solve_expander", list.Lacks({kTriangularSolve}));
  list.Add("ragged_dot_rewriter", list.Lacks({kRaggedDot}));
  list.Add("convolution-to-dot", list.Lacks({kConvolution}));
  list.Add("fft-expander", list.Lacks({kFft}));
  list.Add("scan_expander", list.Lacks({kScan}));
  list.Add("topk-decomposer", list.Lacks({kTopK}, {"TopK"}));
  list.Add("sort-expander", list.Lacks({kSort}));
  list.Add("reduce-window-expander", list.Lacks({kReduceWindow}));
  list.Add("map-expander", list.Lacks({kMap}));
  list.Add("reverse-expander", list.Lacks({kReverse}));
  list.Add("collective-broadcast-expander", list.Lacks({kCollectiveBroadcast}));
  if (target->Has(kRngGetAndUpdateState)) list.Add("rng-expander", list.Lacks({kRng}));
  list.Add("rng-bit-generator-expander", list.Lacks({kRngBitGenerator}));
  list.Add("stochastic_convert_decomposer", list.Lacks({kStochasticConvert}));
  list.Add("zero_sized_hlo_elimination", [](const Instruction& i) {
    return i.shape().is_array() && i.shape().element_count() == 0;
  });

  list.Add("complex-expander", HandlesComplexNumbers);
  list.Add("logistic-expander", list.Lacks({kLogistic}));
  list.Add("elementwise-expander", list.Lacks(ExpandableElementwiseOpcodes()),
           {{"opcodes", "all"}});
  list.Add("bitcast-expander", list.Lacks({kBitcast}));
  list.Add("copy-expander", list.Lacks({kCopy, kCopyDone, kCopyStart}));
  // Last, since its control edges would hold an asynchronous copy in place.
  list.Add("identity-expander", list.Lacks({kAddDependency, kDomain}));
  return list.Take();
}

Pipeline LoweringRounds(const std::shared_ptr<const Target>& target) {
  Pipeline round;
  for (const Lowering& lowering : LoweringsFor(target)) {
    Pass pass = lowering.pass;
    pass.function = [lowering, target](Module& module, const PassContext& context) {
      return RunIfCalledFor(lowering, *target, module, context);
    };
    round.Add(std::move(pass));
  }
  Pipeline rounds;
  rounds.AddRounds(std::move(round), kMaxLoweringRounds);
  return rounds;
}

}  // namespace hlo
