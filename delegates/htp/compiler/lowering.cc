#include "delegates/htp/compiler/lowering.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "base/memory_budget.h"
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

Status TooLarge() {
  return ResourceExhausted("an operand has more than ", kMostArrayBytes,
                           " bytes, which is htp's limit (use a smaller input or batch)");
}

Status CheckOperand(const TensorView& tensor, std::string_view role, int i, TypeSet others) {
  if (tensor.elements() == 0) {
    return Unimplemented(role, i, " is empty; htp needs at least one element in each tensor");
  }
  // Builders multiply one operand's sizes by another's, before CheckRoom sees their arrays.
  if (tensor.elements() > kMostArrayBytes) return TooLarge();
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
    return TooLarge();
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
  BATON_RETURN_IF_ERROR(lowering->lower(builder));
  for (const Operation& operation : builder.node_operations()) {
    BATON_RETURN_IF_ERROR(CheckRoom(builder.network(), operation, options));
  }
  return {};
}

// An estimate of what they hold in plain containers: spans, and the terms of each channel.
int64_t TableBytes(std::span<const Operation> operations) {
  constexpr int64_t kBytesPerEntry = 24;
  int64_t entries = 0;
  for (const Operation& operation : operations) {
    if (operation.granule > 1 || operation.opcode == Opcode::kAffine) {
      entries += operation.part.size[kChannels];
    }
    for (const Read& read : operation.reads) {
      for (const Access& access : read.axes) {
        if (access.spans != nullptr) entries += 2 * access.spans->size();
      }
    }
  }
  return entries * kBytesPerEntry + static_cast<int64_t>(operations.size_bytes());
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
  std::vector<MemoryCharge> charges;  // Later stages add nothing to these tables.
  for (int node = 0; node < std::ssize(rewritten.nodes); ++node) {
    BATON_RETURN_IF_ERROR(LowerNode(builder, node, options));
    BATON_ASSIGN_OR_RETURN(charges.emplace_back(),
                           MemoryCharge::Of(TableBytes(builder.node_operations())));
  }
  return std::move(builder).Finish();
}

}  // namespace baton::htp
