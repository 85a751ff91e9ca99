#include "delegates/htp/compiler/lowering.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "graph/op_definition.h"

namespace baton::htp {
namespace {

// Several must fit in the executor's DDR together.
constexpr int64_t kMostArrayBytes = kMostBytes / 4;

std::string_view RemedyFor(const TensorView& tensor) {
  if (tensor.type() == DataType::kFloat32) {
    return "quantize the node's inputs and outputs, as `baton quantize` does in a float model";
  }
  return kIndexTypes.contains(tensor.type())
             ? "a bias or a shape must be a constant; leave other integers to the CPU"
             : "leave the node to the CPU";
}

Status CheckOperand(const TensorView& tensor, std::string_view role, int i, TypeSet others) {
  if (tensor.elements() == 0) {
    return Unimplemented(role, i, " is empty; htp needs at least one element in each tensor");
  }
  if (tensor.is_constant() || others.contains(tensor.type())) return {};
  if (!kQuantizedTypes.contains(tensor.type())) {
    return Unimplemented(role, i, " is ", tensor.type(), "; htp takes int8, uint8 or int16 (",
                         RemedyFor(tensor), ")");
  }
  if (tensor.quantization().per_channel()) {
    return Unimplemented(role, i, " has a scale for each channel; htp takes that only in a ",
                         "constant (quantize activations per tensor, and fold weights)");
  }
  return {};
}

Status CheckRoom(const Network& network, const Operation& operation, const Options& options) {
  const auto is_huge = [&](const Value& value) {
    return value.present() && network.arrays[value.array].bytes() > kMostArrayBytes;
  };
  if (is_huge(operation.result) || std::ranges::any_of(operation.reads, is_huge, &Read::value)) {
    return ResourceExhausted("an operand has more than ", kMostArrayBytes,
                             " bytes, which is htp's limit (use a smaller input or batch)");
  }
  if (const int64_t least = network.LeastBytes(operation); least > options.vtcm_bytes) {
    return ResourceExhausted(
        "its smallest tile needs ", least, " bytes; htp has ", options.vtcm_bytes, " of VTCM (",
        least <= kMostVtcmBytes ? "raise vtcm_mb" : "shrink its window or rows", ")");
  }
  return {};
}

Status LowerNode(Builder& builder, int index, const Options& options) {
  builder.Begin(index);
  const Operands node = builder.node();
  const Lowering* lowering = FindLowering(node.op());
  if (lowering == nullptr) {
    return Unimplemented("htp has no kernel for ", Name(node.op()),
                         " (leave it to the CPU, or use operators that `baton ops` lists for htp)");
  }
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i) ||
        (node.input(i).is_constant() && i > 0 && kIndexTypes.contains(node.input(i).type()))) {
      continue;  // A list of axes or a shape may be empty.
    }
    if (lowering->skips_empty_inputs && node.input(i).elements() == 0) continue;
    BATON_RETURN_IF_ERROR(CheckOperand(node.input(i), "input ", i, lowering->other_inputs));
  }
  for (int i = 0; i < node.output_count(); ++i) {
    BATON_RETURN_IF_ERROR(CheckOperand(node.output(i), "output ", i, lowering->other_outputs));
  }
  const Network& network = builder.network();
  const size_t first = network.operations.size();
  BATON_RETURN_IF_ERROR(lowering->lower(builder));
  for (const Operation& operation : std::span(network.operations).subspan(first)) {
    BATON_RETURN_IF_ERROR(CheckRoom(network, operation, options));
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
      ProductLowerings(),        //
      ReductionLowerings(),      //
  };
  for (std::span family : families) {
    const auto found = std::ranges::find(family, op, &Lowering::op);
    if (found != family.end()) return &*found;
  }
  return nullptr;
}

Status CheckNode(const Graph& rewritten, std::span<TensorView> tensors, int node,
                 const Options& options) {
  Builder builder(rewritten, tensors);
  return LowerNode(builder, node, options);
}

Result<Network> Lower(const Graph& rewritten, std::span<TensorView> tensors,
                      const Options& options) {
  Builder builder(rewritten, tensors);
  for (int node = 0; node < std::ssize(rewritten.nodes); ++node) {
    BATON_RETURN_IF_ERROR(LowerNode(builder, node, options));
  }
  return std::move(builder).Finish();
}

}  // namespace baton::htp
