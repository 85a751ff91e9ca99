#include "kernels/cpu/fusion.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "builder/outline.h"
#include "graph/ops/convolution.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/image.h"
#include "graph/ops/padding.h"
#include "kernels/cpu/attention_pattern.h"
#include "kernels/cpu/encoding.h"
#include "kernels/cpu/free_nodes.h"
#include "kernels/reference/rounding.h"
#include "passes/rewrite.h"

namespace baton::cpu {
namespace {

// Any binary operator may have one, though the passes give one to only a few.
Clamp OwnActivation(const Node& node) {
  if (ir::IsBroadcasting(node.op) || node.op == Op::kPrelu) {
    return node.attributes<ArithmeticAttributes>().activation;
  }
  return ActivationOf(node).value_or(Clamp());
}

class Fuser {
 public:
  Fuser(FreeNodes& free, std::span<TensorView> tensors) : free_(free), tensors_(tensors) {}

  // The longest chain around a node that no other chain has taken.
  Chain Grow(const Node& head, const Lowering* lowering) {
    Chain chain = {.lowering = lowering,
                   .head = &head,
                   .input = head.inputs.empty() ? kNoTensor : head.inputs.front(),
                   .activation = OwnActivation(head)};
    Append(head, chain);
    const Fuses fuses = lowering != nullptr ? lowering->fuses : Fuses::kNothing;
    if (fuses == Fuses::kNeighbours) {
      FusePadding(chain);
      FuseResidual(chain);
    }
    if (fuses >= Fuses::kActivation) FuseRelu(chain);
    if (fuses == Fuses::kNeighbours) FusePrelu(chain);
    std::ranges::sort(chain.nodes);
    return chain;
  }

  Chain Claim(const Attention& attention) {
    Chain chain = {.lowering = &kAttention, .head = attention.softmax};
    for (const Node* node : attention.nodes) Append(*node, chain);
    return chain;
  }

 private:
  void Take(const Node& node, Chain& chain) {
    free_.Take(&node);
    chain.nodes.push_back(&node);
  }

  void Append(const Node& node, Chain& chain) {
    Take(node, chain);
    chain.output = node.outputs.front();
  }

  // The PAD that makes `id`, if it adds real zeros and only where `allowed(axis, before)`.
  template <typename Allowed>
  const Node* SolePad(TensorId id, Allowed allowed) const {
    const Node* pad = free_.SoleProducer(id);
    if (pad == nullptr || pad->op != Op::kPad) return nullptr;
    const Operands operands(*pad, tensors_);
    if (!SameEncoding(operands.input(0), operands.output()) || operands.input(0).elements() == 0) {
      return nullptr;
    }
    const Margins margins = *PadMargins(operands);
    for (int axis = 0; axis < margins.before.rank(); ++axis) {
      const bool pads = margins.before[axis] + margins.after[axis] > 0;
      if (pads && !allowed(axis, margins.before[axis])) return nullptr;
    }
    return pad;
  }

  // Pools do not come here: their own padding is ignored, not zero.
  void FusePadding(Chain& chain) {
    if (chain.head->op == Op::kFullyConnected) return;
    chain.pad = SolePad(chain.input, [](int axis, int64_t) { return axis == 1 || axis == 2; });
    if (chain.pad == nullptr) return;
    Take(*chain.pad, chain);
    chain.input = chain.pad->inputs.front();
  }

  void FuseResidual(Chain& chain) {
    const Node* add = free_.SoleReader(chain.output);
    if (add == nullptr || add->op != Op::kAdd || HasPlainIntegers({*add, tensors_})) return;
    const TensorId other = add->inputs[add->inputs[0] == chain.output ? 1 : 0];
    if (tensors_[other].shape != tensors_[chain.output].shape) return;
    Append(*add, chain);
    chain.residual = other;
    chain.before_residual = std::exchange(chain.activation, OwnActivation(*add));

    const int last_axis = tensors_[other].rank() - 1;
    const auto adds_channels = [&](int axis, int64_t before) {
      return axis == last_axis && before == 0;
    };
    if (const Node* pad = SolePad(other, adds_channels)) {
      Take(*pad, chain);
      chain.residual = pad->inputs.front();
    }
  }

  void FuseRelu(Chain& chain) {
    const Node* relu = free_.SoleReader(chain.output);
    if (relu == nullptr) return;
    const std::optional<Clamp> bounds = ReluBounds(relu->op);
    if (!bounds || !SameEncoding(tensors_[chain.output], tensors_[relu->outputs.front()])) return;
    Append(*relu, chain);
    chain.activation = {reference::Clamped(chain.activation.min, *bounds),
                        reference::Clamped(chain.activation.max, *bounds)};
  }

  void FusePrelu(Chain& chain) {
    const Node* prelu = free_.SoleReader(chain.output);
    if (prelu == nullptr || !IsFloat(tensors_[chain.output]) || chain.activation != Clamp()) return;
    if (prelu->op == Op::kLeakyRelu) {
      Append(*prelu, chain);
      chain.slopes = {&prelu->attributes<LeakyReluAttributes>().alpha, 1};
    }
    if (prelu->op != Op::kPrelu) return;
    const TensorView& slopes = tensors_[prelu->inputs[1]];
    if (!slopes.is_constant() || (slopes.rank() > 0 && slopes.shape.back() != slopes.elements()) ||
        tensors_[prelu->outputs.front()].shape != tensors_[chain.output].shape) {
      return;
    }
    Append(*prelu, chain);
    chain.slopes = slopes.values<const float>();
  }

  FreeNodes& free_;
  std::span<TensorView> tensors_;
};

// Lets image kernels write their channels of a concatenation, if nothing else reads their outputs.
void WriteJoinsInPlace(std::span<Chain> chains, const PrepareContext& context) {
  std::unordered_map<TensorId, Chain*> writers;
  for (Chain& chain : chains) {
    if (chain.lowering == nullptr) continue;
    if (chain.lowering->make_image_kernel != nullptr) writers[chain.output] = &chain;
    if (chain.head->op != Op::kConcatenation) continue;
    const TensorView& whole = context.tensors[chain.output];
    const int64_t axis = chain.head->attributes<AxisAttributes>().axis;
    // The parts of a vector may be scalars, which have no channels.
    if (whole.rank() == 1 || *ResolveAxis(axis, whole.rank()) != whole.rank() - 1) continue;
    int64_t channel = 0;
    for (TensorId id : chain.head->inputs) {
      const TensorView& part = context.tensors[id];
      if (writers.contains(id) && context.uses[id] == 1 && SameEncoding(part, whole)) {
        writers[id]->joined = {chain.output, channel};
        chain.in_place.push_back(id);
      }
      channel += part.shape.back();
    }
  }
}

}  // namespace

std::vector<Chain> FuseChains(std::span<const Node* const> nodes, const PrepareContext& context) {
  std::vector<const Lowering*> lowerings;
  for (const Node* node : nodes) lowerings.push_back(FindLowering({*node, context.tensors}));

  // Those that absorb the most choose first. Of two convolutions that feed one sum, the later takes
  // it, which keeps the order of the file.
  FreeNodes free(nodes, context.uses);
  Fuser fuser(free, context.tensors);
  std::vector<Chain> chains;
  for (const Attention& found : FindAttention(nodes, free, context.tensors)) {
    chains.push_back(fuser.Claim(found));
  }
  for (Fuses fuses : {Fuses::kNeighbours, Fuses::kActivation, Fuses::kNothing}) {
    for (int64_t i = std::ssize(nodes) - 1; i >= 0; --i) {
      const Lowering* lowering = lowerings[i];
      if (free.contains(nodes[i]) &&
          fuses == (lowering != nullptr ? lowering->fuses : Fuses::kNothing)) {
        chains.push_back(fuser.Grow(*nodes[i], lowering));
      }
    }
  }
  // Where its last node stood, all that a chain reads is ready.
  std::ranges::sort(chains, {}, [](const Chain& chain) { return chain.nodes.back(); });
  WriteJoinsInPlace(chains, context);
  return chains;
}

}  // namespace baton::cpu
