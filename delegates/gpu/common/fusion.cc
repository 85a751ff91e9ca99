#include "delegates/gpu/common/fusion.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "kernels/reference/rounding.h"

namespace baton::gpu {
namespace {

constexpr int kNoKernel = -1;

// Returns how often each surface is read, by the kernels that stay or by the host.
std::vector<int> DropUnneeded(Plan& plan) {
  std::vector<int> readers(plan.surfaces.size());
  for (SurfaceId id : plan.outputs) ++readers[id];
  for (auto kernel = plan.kernels.rbegin(); kernel != plan.kernels.rend(); ++kernel) {
    if (readers[kernel->output] == 0) continue;
    for (SurfaceId id : kernel->reads()) ++readers[id];
  }
  std::erase_if(plan.kernels, [&](const Kernel& kernel) { return readers[kernel.output] == 0; });
  return readers;
}

// Lets `last` also do what `next` does, if that is only to scale, clamp or round.
bool Absorb(Slot& last, const Slot& next) {
  if (next.function != Function::kIdentity || next.value_scale != 1) return false;
  if (!last.rounds && last.result_scale == 1 && last.bounds == Clamp()) {
    last.result_scale = next.result_scale;
    last.bounds = next.bounds;
  } else if (next.result_scale == 1 && last.rounds == next.rounds) {
    last.bounds = {reference::Clamped(last.bounds.min, next.bounds),
                   reference::Clamped(last.bounds.max, next.bounds)};
  } else {
    return false;
  }
  last.rounds = next.rounds;
  return true;
}

bool Append(Kernel& kernel, const Slot& slot) {
  if (!kernel.slots.empty() && Absorb(kernel.slots.back(), slot)) return true;
  const auto position = std::ssize(kernel.slots);
  // Slots take their bindings from the last one down, and inputs from the first up.
  const bool has_binding = kReadBindings - position > std::ssize(kernel.inputs);
  if (position == kMaxSlots || (slot.surface != kNoSurface && !has_binding)) return false;
  kernel.slots.push_back(slot);
  return true;
}

// Makes the operand the value that flows through the slot, and the other way round.
void Exchange(Kernel& elementwise) {
  Slot& slot = elementwise.slots.front();
  std::swap(elementwise.inputs.front(), slot.surface);
  std::swap(slot.value_scale, slot.operand_scale);
  slot.swaps = !slot.swaps;
}

class Fuser {
 public:
  explicit Fuser(Plan& plan)
      : readers_(DropUnneeded(plan)), producers_(plan.surfaces.size(), kNoKernel) {}

  void Add(Kernel kernel) {
    if (kernel.shader == kElementwiseShader) JoinAProducer(kernel);
    producers_[kernel.output] = static_cast<int>(kernels_.size());
    kernels_.push_back(std::move(kernel));
  }

  std::vector<Kernel> Take() && {
    std::erase_if(kernels_, [](const Kernel& kernel) { return kernel.output == kNoSurface; });
    return std::move(kernels_);
  }

 private:
  int SoleProducer(SurfaceId id) const { return readers_[id] == 1 ? producers_[id] : kNoKernel; }

  // Of two that could take it, the later does, which keeps the order of the file.
  void JoinAProducer(Kernel& elementwise) {
    const Slot& slot = elementwise.slots.front();
    const bool is_symmetric = slot.operand == Slot::Operand::kEachPixel && !slot.splats;
    if (is_symmetric && SoleProducer(slot.surface) > SoleProducer(elementwise.inputs.front())) {
      Exchange(elementwise);
    }
    if (Join(elementwise) || !is_symmetric) return;
    Exchange(elementwise);
    Join(elementwise);
  }

  // The producer moves down to where the operation stood, since its other operand is ready only
  // there.
  bool Join(Kernel& elementwise) {
    const int index = SoleProducer(elementwise.inputs.front());
    if (index == kNoKernel || !Append(kernels_[index], elementwise.slots.front())) return false;
    Kernel joined = std::exchange(kernels_[index], {});
    std::vector<int> nodes;
    std::ranges::set_union(joined.nodes, elementwise.nodes, std::back_inserter(nodes));
    joined.nodes = std::move(nodes);
    std::ranges::copy(elementwise.rounded_nodes, std::back_inserter(joined.rounded_nodes));
    joined.output = elementwise.output;
    elementwise = std::move(joined);
    return true;
  }

  std::vector<int> readers_;
  std::vector<int> producers_;
  std::vector<Kernel> kernels_;  // One that has moved leaves an empty one behind.
};

}  // namespace

void Fuse(Plan& plan) {
  Fuser fuser(plan);
  for (Kernel& kernel : plan.kernels) fuser.Add(std::move(kernel));
  plan.kernels = std::move(fuser).Take();
}

}  // namespace baton::gpu
