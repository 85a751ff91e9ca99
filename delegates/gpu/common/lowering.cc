#include "delegates/gpu/common/lowering.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "delegates/gpu/common/fusion.h"
#include "delegates/gpu/common/launch.h"
#include "graph/op_definition.h"

namespace baton::gpu {
namespace {

// Shaders count elements in 32 bits.
constexpr int64_t kMaxBufferBytes = int64_t{1} << 32;

// Lowerings multiply one operand's sizes by another's, long before their buffers are checked.
Status CheckSizes(const Operands& node) {
  constexpr int64_t kMostElements = kMaxBufferBytes / sizeof(float);
  int64_t most = 0;
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) most = std::max(most, node.input(i).elements());
  }
  for (int i = 0; i < node.output_count(); ++i) most = std::max(most, node.output(i).elements());
  if (most <= kMostElements) return {};
  return ResourceExhausted("an operand has ", most, " elements; the GPU's limit is ",
                           kMostElements);
}

Status LowerNode(Builder& builder) {
  const Operands& node = builder.node();
  const Lowering* lowering = FindLowering(node.op());
  if (lowering == nullptr) return Unimplemented("the GPU has no kernel for ", Name(node.op()));
  const int typed = FindDefinition(node.op())->typed_operand;
  const bool by_output = typed == OpDefinition::kOutput;
  const DataType type = (by_output ? node.output() : node.input(typed)).type();
  if (!lowering->types.contains(type)) {
    return Unimplemented(by_output ? "output 0" : Text("input ", typed), " is ", type,
                         "; the GPU runs ", Name(node.op()), " on ", lowering->types);
  }
  BATON_RETURN_IF_ERROR(CheckSizes(node));
  for (int i = 0; i < node.output_count(); ++i) {
    if (node.output(i).elements() > 0) return lowering->lower(builder);
  }
  return {};
}

Status CheckLimits(const Plan& plan, const DeviceInfo& device) {
  const int64_t limit = std::min(device.max_buffer_bytes, kMaxBufferBytes);
  for (const Surface& surface : plan.surfaces) {
    if (const int64_t bytes = Binding{.texels = surface.texels()}.bytes(); bytes > limit) {
      return ResourceExhausted("it needs a buffer of ", bytes,
                               " bytes, but the device's largest buffer is ", limit);
    }
  }
  for (const Kernel& kernel : plan.kernels) {
    if (CandidateGroups(kernel.grid, device).empty()) {
      return ResourceExhausted("it needs ", kernel.grid, " work items, but the device's limit is ",
                               device.max_groups, " work groups");
    }
  }
  return {};
}

}  // namespace

const Lowering* FindLowering(Op op) {
  const std::span<const Lowering> families[] = {
      ElementwiseLowerings(),    //
      ImageLowerings(),          //
      MovementLowerings(),       //
      NormalizationLowerings(),  //
      PaddingLowerings(),        //
      ProductLowerings(),        //
      ReductionLowerings(),      //
  };
  for (std::span family : families) {
    const auto found = std::ranges::find(family, op, &Lowering::op);
    if (found != family.end()) return &*found;
  }
  return nullptr;
}

std::vector<Verdict> ValidateNodes(const Graph& graph, const DeviceInfo& device,
                                   Precision precision) {
  TensorTable tensors = MakeTensorTable(graph);
  std::vector<Verdict> verdicts;
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    Builder builder(graph, tensors, device, precision);
    builder.Begin(index);
    Status status = LowerNode(builder);
    if (status.ok()) status = CheckLimits(builder.plan(), device);
    verdicts.push_back({std::string(status.message())});
  }
  return verdicts;
}

Result<Plan> LowerPartition(const Graph& partition, std::span<TensorView> tensors,
                            const DeviceInfo& device, Precision precision) {
  Builder builder(partition, tensors, device, precision);
  for (int index = 0; index < std::ssize(partition.nodes); ++index) {
    builder.Begin(index);
    BATON_RETURN_IF_ERROR(LowerNode(builder));
  }
  Plan plan = std::move(builder).Finish();
  Fuse(plan);
  BATON_RETURN_IF_ERROR(CheckLimits(plan, device));
  return plan;
}

}  // namespace baton::gpu
