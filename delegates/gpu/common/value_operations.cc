// The builder's operations that every family of lowerings is made from.

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

#include "delegates/gpu/common/builder.h"
#include "kernels/reference/rounding.h"

namespace baton::gpu {
namespace {

struct Axis {
  int64_t length;
  int64_t stride;
};

// The innermost first, with those that continue each other joined. There is at least one.
std::vector<Axis> Simplified(const std::vector<Axis>& axes) {
  std::vector<Axis> joined;
  for (const Axis& axis : axes) {
    if (axis.length == 1) continue;
    if (!joined.empty() && axis.stride == joined.back().stride * joined.back().length) {
      joined.back().length *= axis.length;
    } else {
      joined.push_back(axis);
    }
  }
  if (joined.empty()) joined.push_back({1, 1});
  return joined;
}

// The same walk over pixels, if each of the result's pixels is a run of one of the source's that
// starts at a slice.
std::optional<std::vector<Axis>> WalkOfPixels(std::vector<Axis> axes, int64_t start,
                                              int64_t channels, int64_t source_channels) {
  const int64_t first_channel = start % source_channels;
  if (first_channel % 4 != 0 || first_channel + channels > source_channels) return std::nullopt;
  if (channels > 1) {
    if (axes.front().stride != 1 || axes.front().length % channels != 0) return std::nullopt;
    axes.front() = {axes.front().length / channels, channels};
  }
  for (Axis& axis : axes) {
    if (axis.length > 1 && axis.stride % source_channels != 0) return std::nullopt;
    axis.stride /= source_channels;
  }
  return Simplified(axes);
}

// How a slot finds its operand's pixel, unless that takes more than two runs of axes.
std::optional<std::array<int64_t, 4>> RunsOf(const Shape& operand, const Shape& result) {
  const Shape own = operand.Extended(result.rank());
  std::array<int64_t, 4> runs = {1, 1, 1, 1};
  int count = 0;
  int64_t divisor = 1;
  bool in_run = false;
  for (int axis = result.rank() - 2; axis >= 0; divisor *= result[axis--]) {
    if (result[axis] == 1) continue;
    const bool shared = own[axis] > 1;
    if (shared && !in_run) {
      if (count == 2) return std::nullopt;
      runs[2 * count++] = divisor;
    }
    if (shared) runs[2 * count - 1] *= own[axis];
    in_run = shared;
  }
  return runs;
}

}  // namespace

Value Builder::WithSlot(const Value& value, const Slot& slot, const Units& units) {
  const Value result = Run({kElementwiseShader, {value}, value.shape, units});
  plan_.kernels.back().slots = {slot};
  if (slot.rounds) plan_.kernels.back().rounded_nodes = {nodes_.back()};
  return result;
}

Value Builder::Apply(Function function, const Value& a, float b) {
  return WithSlot(a, {.function = function, .value_scale = a.units.scale, .operand_scale = b});
}

Value Builder::Combine(Function function, const Value& a, const Value& b) {
  const Shape shape = *Broadcast(a.shape, b.shape);
  const bool swaps = a.shape.elements() < b.shape.elements();
  const Value value = BroadcastTo(swaps ? b : a, shape);
  Value operand = swaps ? a : b;
  if (!RunsOf(operand.shape, shape)) operand = BroadcastTo(operand, shape);

  Slot slot = {.function = function,
               .value_scale = value.units.scale,
               .operand = operand.pixels() == value.pixels() ? Slot::Operand::kEachPixel
                          : operand.pixels() == 1            ? Slot::Operand::kOnePixel
                                                             : Slot::Operand::kSomePixels,
               .operand_scale = operand.units.scale,
               .surface = operand.surface,
               .runs = *RunsOf(operand.shape, shape),
               .splats = operand.channels() < value.channels(),
               .swaps = swaps};
  if (operand.surface == value.surface) {
    slot.operand = Slot::Operand::kSelf;
    slot.surface = kNoSurface;
  }
  return WithSlot(value, slot);
}

// The arithmetic is that of reference::Quantizer.
Value Builder::Convert(const Value& value, const Units& units, Clamp activation) {
  const float inverse_scale = 1 / units.scale;
  Slot slot = {.bounds = {activation.min * inverse_scale, activation.max * inverse_scale}};
  const bool rescales = value.units.scale != units.scale;
  if (rescales) {
    slot.value_scale = value.units.scale;
    slot.result_scale = inverse_scale;
  }
  if (units.whole) {
    slot.bounds = {std::rint(reference::Clamped(slot.bounds.min, *units.whole)),
                   std::rint(reference::Clamped(slot.bounds.max, *units.whole))};
    slot.rounds = true;
  }
  const Clamp held = value.units.whole.value_or(Clamp());
  const bool changes_nothing = !rescales && (!slot.rounds || value.units.whole) &&
                               held.min >= slot.bounds.min && held.max <= slot.bounds.max;
  return changes_nothing ? value.In(units) : WithSlot(value, slot, units);
}

Value Builder::Rearrange(const Value& source, const Shape& shape, const Shape& walk,
                         const Shape& strides, int64_t start) {
  std::vector<Axis> axes;
  for (int axis = walk.rank() - 1; axis >= 0; --axis) axes.push_back({walk[axis], strides[axis]});
  axes = Simplified(axes);
  const Value view = {source.surface, shape, source.units};
  if (axes.size() == 1 && axes.front().stride == 1 && view.channels() == source.channels() &&
      view.pixels() == source.pixels()) {
    return view;
  }

  const auto by_pixel = WalkOfPixels(axes, start, view.channels(), source.channels());
  if (by_pixel) axes = *by_pixel;
  Call call = {.shader = "rearrange",
               .inputs = {source},
               .shape = shape,
               .units = source.units,
               .options = {by_pixel ? 1 : 0, static_cast<int32_t>(axes.size())},
               .arguments = {Ints(source.pixels(), source.channels(),
                                  by_pixel ? start / source.channels() : start,
                                  start % source.channels() / 4)}};
  for (const auto& [length, stride] : axes) call.arguments.push_back(Ints(length, stride));
  return Run(call);
}

Value Builder::Reshape(const Value& source, const Shape& shape) {
  return Rearrange(source, shape, {shape.elements()}, {1});
}

Value Builder::BroadcastTo(const Value& source, const Shape& shape) {
  return Rearrange(source, shape, shape, BroadcastStrides(source.shape, shape.rank()));
}

Value Builder::Transpose(const Value& source, const Shape& order) {
  const Shape source_strides = source.shape.Strides();
  Shape shape;
  Shape strides;
  for (int64_t axis : order) {
    shape.push_back(source.shape[static_cast<int>(axis)]);
    strides.push_back(source_strides[static_cast<int>(axis)]);
  }
  return Rearrange(source, shape, shape, strides);
}

}  // namespace baton::gpu
