#include "kernels/cpu/cpu_backend.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "backend/host_backend.h"
#include "backend/reference_backend.h"
#include "base/errors.h"
#include "kernels/cpu/elementwise_groups.h"
#include "kernels/cpu/fusion.h"
#include "kernels/cpu/image_steps.h"
#include "kernels/cpu/lowering.h"
#include "kernels/cpu/stored_weights.h"
#include "kernels/cpu/table_bytes.h"

namespace baton {
namespace cpu {
namespace {

Result<MemoryCharge> ChargeTables(const std::vector<Chain>& chains, const Context& context) {
  int64_t bytes = 0;
  for (const Chain& chain : chains) {
    if (chain.lowering == nullptr) continue;
    for (const Node* node : chain.nodes) {
      bytes += std::min(EstimateTableBytes(context.operands(*node)), kMaxTableBytes);
    }
  }
  Result<MemoryCharge> charge = MemoryCharge::Of(bytes);
  if (!charge.ok()) return Within("the kernels' tables", charge.status());
  return charge;
}

Result<Steps> LowerChains(const std::vector<Chain>& chains, const Context& context) {
  BATON_ASSIGN_OR_RETURN(MemoryCharge charge, ChargeTables(chains, context));
  Steps steps;
  std::vector<ImageStage> stages;  // The latest chains, while they are all of images.
  for (const Chain& chain : chains) {
    const auto in_node = [&](const Status& status) {
      return Within(DescribeNode(context.graph, *chain.head), status);
    };
    if (chain.lowering != nullptr && chain.lowering->make_image_kernel != nullptr) {
      ImageKernelOr kernel = chain.lowering->make_image_kernel(chain, context);
      if (!kernel.ok()) return in_node(kernel.status());
      stages.push_back({chain, *std::move(kernel)});
      continue;
    }
    AppendImageSteps(stages, context, steps);
    stages.clear();
    Result<std::unique_ptr<Step>> step = chain.lowering != nullptr
                                             ? chain.lowering->lower(chain, context)
                                             : MakeReferenceStep(context.operands(*chain.head));
    if (!step.ok()) return in_node(step.status());
    steps.push_back(*std::move(step));
  }
  AppendImageSteps(stages, context, steps);
  // They all end together.
  if (!steps.empty()) steps.front()->HoldCharge(std::move(charge));
  return steps;
}

class CpuBackend final : public HostBackend {
 public:
  CpuBackend(Result<const micro::KernelSet*> kernels, int64_t cache_bytes)
      : kernels_(std::move(kernels)), cache_bytes_(cache_bytes) {}

  std::string name() const override { return "cpu"; }

  std::string description() const override {
    return kernels_.ok() ? Text("cpu (", (*kernels_)->name, ")") : name();
  }

  Support Supports(Op op, DataType type) const override {
    const bool tuned = std::ranges::any_of(AllLowerings(), [&](const Lowering* lowering) {
      return std::ranges::count(lowering->ops, op) > 0 && lowering->types.contains(type);
    });
    return tuned ? Support::kTuned : Support::kPlain;
  }

  int64_t cache_bytes() const override { return cache_bytes_; }

  Result<Steps> Prepare(std::span<const Node* const> nodes,
                        const PrepareContext& context) const override {
    BATON_RETURN_IF_ERROR(kernels_.status());
    context.weights.Expect(EstimatePackedBytes(nodes, context.tensors, (*kernels_)->vector.lanes));
    Result<Steps> steps = LowerChains(GroupElementwise(FuseChains(nodes, context), context),
                                      {context, **kernels_, cache_bytes_});
    context.weights.EvictSources();
    return steps;
  }

 private:
  // A bad BATON_ISA is reported when the delegate is used, where there is a Status to return.
  Result<const micro::KernelSet*> kernels_;
  int64_t cache_bytes_;
};

}  // namespace

Result<const micro::KernelSet*> ChooseKernelSet(std::string_view cap) {
  constexpr std::string_view kCaps[] = {"portable", "avx2",    "avx512", "avx512vnni",
                                        "neon",     "neondot", "i8mm"};
  if (!cap.empty() && std::ranges::count(kCaps, cap) == 0) {
    return InvalidArgument(
        "BATON_ISA is ", Quoted(cap),
        ", but must be portable, avx2, avx512, avx512vnni, neon, neondot or i8mm");
  }
  const std::span sets = micro::KernelSets();
  // A cap from another architecture allows none of this one's extensions.
  const auto best =
      cap.empty() ? sets.begin()
                  : std::ranges::find(sets.first(sets.size() - 1), cap, &micro::KernelSet::name);
  return &*std::find_if(best, sets.end(), [](const auto& set) { return set.supported(); });
}

Delegate MakeBackend(const micro::KernelSet& kernels, int64_t cache_bytes) {
  return std::make_shared<CpuBackend>(&kernels, cache_bytes);
}

}  // namespace cpu

Delegate CpuDelegate() {
  const char* cap = std::getenv("BATON_ISA");
  return std::make_shared<cpu::CpuBackend>(cpu::ChooseKernelSet(cap != nullptr ? cap : ""),
                                           SecondLevelCacheBytes());
}

}  // namespace baton
