// What a lowering turns its node into kernels with.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "baton/delegate.h"
#include "baton/status.h"
#include "delegates/gpu/common/plan.h"
#include "graph/operands.h"
#include "graph/ops/padding.h"

namespace baton::gpu {

// What the numbers on a surface stand for.
struct Units {
  // Each stands for itself times this. A quantized tensor holds its steps: q - zero point.
  float scale = 1;
  // If they are known to be whole numbers, their bounds.
  std::optional<Clamp> whole = {};

  // Of a tensor's elements, as a surface holds them.
  static Units Of(const TensorView& tensor);

  friend bool operator==(const Units&, const Units&) = default;
};

// A tensor on the GPU: a surface, seen with a shape.
struct Value {
  SurfaceId surface = kNoSurface;
  Shape shape = {};
  Units units = {};

  int64_t channels() const { return shape.rank() == 0 ? 1 : shape.back(); }
  int64_t pixels() const { return shape.Product(0, shape.rank() - 1); }
  int64_t slices() const { return CeilDiv(channels(), 4); }

  // The same numbers, taken to mean something else.
  Value In(const Units& other) const { return {surface, shape, other}; }
};

// One use of a shader. shaders/README.md says how these reach it.
struct Call {
  std::string_view shader;
  std::vector<Value> inputs = {};  // Up to kReadBindings.
  Shape shape = {};                // Of the result.
  Units units = {};
  std::array<int32_t, kOptionCount> options = {};
  std::vector<Argument> arguments = {};
  std::optional<Extent> grid = {};  // By default an item for each pixel and slice of the result.
  int64_t steps_per_item = 1;
};

// An image, and the zeros around its height and width that a PAD adds.
struct PaddedImage {
  Value image;
  Margins margins;
};

class Builder {
 public:
  // `graph` and `tensors` must outlive the plan's constants.
  Builder(const Graph& graph, std::span<TensorView> tensors, const DeviceInfo& device,
          Precision precision);

  // Starts on a node. All that is made until the next is for this one.
  void Begin(int index);
  const Operands& node() const { return *node_; }
  const DeviceInfo& device() const { return device_; }

  // An input of the node, which may be a constant. It is refused if floats do not hold its type
  // exactly, if it has a scale for each channel, or if it is empty.
  Result<Value> Input(int index);
  // The same for an image of rank 4. If a PAD of zeros made it, this is that node's input, and the
  // margins are the caller's to apply. Otherwise they are 0.
  Result<PaddedImage> PaddedInput(int index);

  // Gives an output the real numbers that `value` stands for, clamped, and quantized if it is. It
  // costs nothing if they are in its units already. `value` is reshaped to the output's shape.
  Status SetOutput(const Value& value, Clamp activation = {}, int index = 0);

  // `fill` gets zeros, and writes the numbers in row-major order. It is called much later, if at
  // all, so it must capture by value; a TensorView may be captured so. With a shape of {n, 4}, a
  // shader's texel i is simply the numbers from 4 * i on.
  Value Constant(const Shape& shape, std::function<void(std::span<float>)> fill);
  // The same, for numbers that Precision::kFloat16 may round to halves.
  Value Weights(const Shape& shape, std::function<void(std::span<float>)> fill);

  Value Run(const Call& call);

  // These three work on real numbers, and are fused into the kernel before them where they can be.
  Value Apply(Function function, const Value& a, float b = 0);
  Value Combine(Function function, const Value& a, const Value& b);  // With broadcasting.
  // The real numbers of `value` in other units, clamped and rounded to them if they are whole.
  Value Convert(const Value& value, const Units& units, Clamp activation = {});

  // A value of `shape` whose elements, in row-major order, are those of `source` at `start` plus
  // the sum of p * `strides`, for each position p of `walk`. Strides may be 0 or negative.
  Value Rearrange(const Value& source, const Shape& shape, const Shape& walk, const Shape& strides,
                  int64_t start = 0);
  // Free if the last axis stays.
  Value Reshape(const Value& source, const Shape& shape);
  Value BroadcastTo(const Value& source, const Shape& shape);
  // Axis i of the result is axis `order[i]` of the source.
  Value Transpose(const Value& source, const Shape& order);

  // A tensor of the graph that no node has set yet is one of its inputs.
  Value ValueOf(TensorId id);
  const Plan& plan() const { return plan_; }
  // With the graph's inputs and outputs.
  Plan Finish() &&;

 private:
  Value NewValue(const Shape& shape, const Units& units);
  Value WithSlot(const Value& value, const Slot& slot, const Units& units = {});
  bool OutputIsWide() const;

  const Graph& graph_;
  std::span<TensorView> tensors_;
  const DeviceInfo& device_;
  Precision precision_;
  Plan plan_;
  std::unordered_map<TensorId, Value> values_;
  std::unordered_map<TensorId, int> producers_;  // Among the nodes so far.

  std::optional<Operands> node_;
  std::vector<int> nodes_;  // The node, after a PAD that it has taken in.
};

}  // namespace baton::gpu
