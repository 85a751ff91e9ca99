// Puts a kernel in the form that shaders/common.library reads.

#include "delegates/gpu/common/launch.h"

#include <algorithm>

namespace baton::gpu {
namespace {

constexpr int kVectorsPerSlot = 3;
constexpr int kFirstOwnArgument = 1 + kMaxSlots * kVectorsPerSlot;

// Few, because some drivers compile a kernel again for each. Neighbours along x read neighbouring
// texels, and 64 items fill a wavefront on every phone.
constexpr Extent kGroups[] = {{64, 1},  {16, 4}, {4, 16}, {1, 64}, {32, 4},
                              {128, 1}, {8, 4},  {4, 2},  {1, 1}};

int32_t CodeOf(const Slot& slot) {
  const bool scales = slot.value_scale != 1 || slot.result_scale != 1 ||
                      (slot.operand != Slot::Operand::kNumber && slot.operand_scale != 1);
  int32_t code = static_cast<int32_t>(slot.function) | static_cast<int32_t>(slot.operand) << 8;
  int bit = 11;
  for (bool flag : {slot.splats, slot.swaps, scales, slot.bounds != Clamp(), slot.rounds}) {
    code |= (flag ? 1 : 0) << bit++;
  }
  return code;
}

}  // namespace

std::vector<Extent> CandidateGroups(const Extent& grid, const DeviceInfo& device) {
  std::vector<Extent> groups;
  for (const Extent& group : kGroups) {
    const auto fits = [&](int axis) {
      return group[axis] <= device.max_group[axis] &&
             CeilDiv(grid[axis], group[axis]) <= device.max_groups[axis];
    };
    if (group[0] * group[1] <= device.max_group_items && fits(0) && fits(1))
      groups.push_back(group);
  }
  // Those come first that leave less than a quarter of their items idle. A grid too small to fill a
  // few groups is quick whatever it gets.
  std::ranges::stable_partition(groups, [&](const Extent& group) {
    const int64_t launched = RoundUp(grid[0], group[0]) * RoundUp(grid[1], group[1]);
    return group[0] * group[1] >= 32 && (launched <= 256 || 3 * launched <= 4 * grid[0] * grid[1]);
  });
  return groups;
}

Launch MakeLaunch(const Plan& plan, const Kernel& kernel, std::span<const Binding> bindings,
                  const Extent& group) {
  Launch launch = {.variant = {kernel.shader},
                   .write = bindings[kernel.output],
                   .grid = kernel.grid,
                   .group = group};
  auto& specialization = launch.variant.specialization;
  const Surface& output = plan.surfaces[kernel.output];
  launch.arguments[0] = Ints(kernel.grid[0], kernel.grid[1], output.pixels, output.channels);
  for (size_t k = 0; k < kernel.inputs.size(); ++k) launch.reads[k] = bindings[kernel.inputs[k]];
  for (size_t k = 0; k < kernel.slots.size(); ++k) {
    const Slot& slot = kernel.slots[k];
    specialization[1 + k] = CodeOf(slot);
    if (slot.surface != kNoSurface) launch.reads[kReadBindings - 1 - k] = bindings[slot.surface];
    Argument* arguments = &launch.arguments[1 + k * kVectorsPerSlot];
    arguments[0] = Ints(slot.runs[0], slot.runs[1], slot.runs[2], slot.runs[3]);
    arguments[1] = Floats(slot.value_scale, slot.operand_scale, slot.result_scale);
    arguments[2] = Floats(slot.bounds.min, slot.bounds.max);
  }
  std::ranges::copy(kernel.options, specialization.begin() + 1 + kMaxSlots);
  std::ranges::copy(kernel.arguments, launch.arguments.begin() + kFirstOwnArgument);

  for (int k = 0; k < kReadBindings; ++k)
    specialization[0] |= (launch.reads[k].is_half ? 1 : 0) << k;
  specialization[0] |= (launch.write.is_half ? 1 : 0) << kReadBindings;
  return launch;
}

void MakeIdle(Launch& launch) { launch.arguments = {}; }

}  // namespace baton::gpu
