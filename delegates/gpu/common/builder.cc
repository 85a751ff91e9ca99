// The builder's side that faces the graph. value_operations.cc has the rest.

#include "delegates/gpu/common/builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.h"
#include "delegates/gpu/common/layout.h"

namespace baton::gpu {
namespace {

constexpr TypeSet kFloatTypes = {DataType::kFloat32, DataType::kFloat16};
constexpr TypeSet kHeldExactly = kFloatTypes | kQuantizedTypes | TypeSet{DataType::kBool};
constexpr float kLargestWholeHalf = 2048;
constexpr float kLargestWholeFloat = 0x1p24F;

// Their results can leave the range of a half where those of the whole model do not, as in a
// variance or a softmax that is written out.
constexpr Op kWideningOps[] = {
    Op::kAddN,       Op::kCumsum,     Op::kDiv,   Op::kExp,    Op::kPow,
    Op::kReciprocal, Op::kReduceProd, Op::kRsqrt, Op::kSquare, Op::kSquaredDifference,
    Op::kSum};
constexpr Op kNarrowingOps[] = {
    Op::kBatchMatmul, Op::kConv2D, Op::kDepthwiseConv2D, Op::kFullyConnected, Op::kLogistic,
    Op::kSoftmax,     Op::kTanh};

// They can make an ordinary result of inputs that are beyond a half's range.
constexpr Op kNormalizingOps[] = {Op::kArgMax,    Op::kArgMin,     Op::kL2Normalization,
                                  Op::kLayerNorm, Op::kLogSoftmax, Op::kMean,
                                  Op::kSoftmax};

// As an attention mask is.
bool IsHugeConstant(const TensorView& tensor) {
  return tensor.is_constant() && tensor.type() == DataType::kFloat32 &&
         std::ranges::any_of(tensor.values<float>(),
                             [](float x) { return std::abs(x) > kLargestHalf; });
}

bool WithinMagnitude(const std::optional<Clamp>& whole, float limit) {
  return whole && whole->min >= -limit && whole->max <= limit;
}

Status CheckEncoding(const TensorView& tensor, std::string_view role, int index) {
  if (!kHeldExactly.contains(tensor.type())) {
    return Unimplemented(role, index, " is ", tensor.type(),
                         "; the GPU computes in floats, and takes ", kHeldExactly);
  }
  if (tensor.quantization().per_channel()) {
    return Unimplemented(
        role, index, " has a scale for each channel; the GPU takes that only in constant weights");
  }
  return {};
}

bool PadsOnlyHeightAndWidth(const Margins& margins) {
  return margins.before[0] + margins.after[0] + margins.before[3] + margins.after[3] == 0;
}

}  // namespace

Units Units::Of(const TensorView& tensor) {
  if (kFloatTypes.contains(tensor.type())) return {};
  if (tensor.type() == DataType::kBool) return {.whole = Clamp{0, 1}};
  if (kIndexTypes.contains(tensor.type()))
    return {.whole = Clamp{-kLargestWholeFloat, kLargestWholeFloat}};
  const IntegerLimits limits = LimitsOf(tensor.type());
  const int32_t zero = tensor.quantization().zero_point();
  return {tensor.quantization().scale(),
          Clamp{static_cast<float>(limits.min - zero), static_cast<float>(limits.max - zero)}};
}

Builder::Builder(const Graph& graph, std::span<TensorView> tensors, const DeviceInfo& device,
                 Precision precision)
    : graph_(graph), tensors_(tensors), device_(device), precision_(precision) {}

void Builder::Begin(int index) {
  node_.emplace(graph_.nodes[index], tensors_);
  nodes_ = {index};
  for (TensorId id : graph_.nodes[index].outputs) producers_[id] = index;
}

Value Builder::NewValue(const Shape& shape, const Units& units) {
  const Value value = {static_cast<SurfaceId>(plan_.surfaces.size()), shape, units};
  plan_.surfaces.push_back({value.pixels(), value.channels()});
  return value;
}

Value Builder::ValueOf(TensorId id) {
  if (const auto known = values_.find(id); known != values_.end()) return known->second;
  const TensorView& tensor = tensors_[id];
  const Value value = NewValue(tensor.shape, Units::Of(tensor));
  if (tensor.is_constant()) {
    plan_.surfaces.back().fill = [tensor](std::span<float> numbers) {
      ReadNumbers(tensor, 0, numbers);
    };
  }
  return values_[id] = value;
}

Result<Value> Builder::Input(int index) {
  const TensorView& tensor = node().input(index);
  BATON_RETURN_IF_ERROR(CheckEncoding(tensor, "input ", index));
  if (tensor.elements() == 0)
    return Unimplemented("input ", index, " is empty, and its output is not");
  return ValueOf(node().node().inputs[index]);
}

Result<PaddedImage> Builder::PaddedInput(int index) {
  BATON_ASSIGN_OR_RETURN(const Value input, Input(index));
  const PaddedImage plain = {input, {Shape::Filled(4, 0), Shape::Filled(4, 0)}};
  const auto producer = producers_.find(node().node().inputs[index]);
  if (producer == producers_.end()) return plain;
  const Operands pad(graph_.nodes[producer->second], tensors_);
  if (pad.op() != Op::kPad || !SameEncoding(pad.input(0), pad.output())) return plain;
  BATON_ASSIGN_OR_RETURN(const Margins margins, PadMargins(pad));
  if (!PadsOnlyHeightAndWidth(margins) || pad.input(0).elements() == 0) return plain;
  nodes_.insert(nodes_.begin(), producer->second);
  return PaddedImage{ValueOf(pad.node().inputs.front()), margins};
}

bool Builder::OutputIsWide() const {
  const std::vector<TensorId>& inputs = node().node().inputs;
  const bool may_square = node().op() == Op::kMul && node().input(0).shape == node().input(1).shape;
  if (may_square || std::ranges::count(kWideningOps, node().op()) > 0) return true;
  if (std::ranges::count(kNarrowingOps, node().op()) > 0) return false;
  return std::ranges::any_of(inputs, [&](TensorId id) {
    const auto value = values_.find(id);
    return value != values_.end() &&
           (plan_.surfaces[value->second.surface].is_wide || IsHugeConstant(tensors_[id]));
  });
}

Status Builder::SetOutput(const Value& value, Clamp activation, int index) {
  const TensorView& tensor = node().output(index);
  const bool is_small_index = kIndexTypes.contains(tensor.type()) &&
                              tensor.quantization().empty() &&
                              WithinMagnitude(value.units.whole, kLargestWholeFloat);
  if (!is_small_index) BATON_RETURN_IF_ERROR(CheckEncoding(tensor, "output ", index));
  const Value result = Reshape(Convert(value, Units::Of(tensor), activation), tensor.shape);
  values_[node().node().outputs[index]] = result;

  // Otherwise it is a view of an input, whose storage is not this node's to choose.
  if (!plan_.kernels.empty() && plan_.kernels.back().output == result.surface &&
      plan_.kernels.back().nodes == nodes_) {
    Surface& surface = plan_.surfaces[result.surface];
    const std::optional<Clamp>& whole = result.units.whole;
    surface.is_wide = !whole && OutputIsWide();
    surface.tolerates_half = whole ? WithinMagnitude(whole, kLargestWholeHalf)
                                   : precision_ == Precision::kFloat16 && !surface.is_wide;
  }
  return {};
}

Value Builder::Constant(const Shape& shape, std::function<void(std::span<float>)> fill) {
  const Value value = NewValue(shape, {});
  plan_.surfaces.back().fill = std::move(fill);
  return value;
}

Value Builder::Weights(const Shape& shape, std::function<void(std::span<float>)> fill) {
  const Value value = Constant(shape, std::move(fill));
  plan_.surfaces.back().tolerates_half = precision_ == Precision::kFloat16;
  return value;
}

Value Builder::Run(const Call& call) {
  const Value result = NewValue(call.shape, call.units);
  Kernel kernel = {.shader = call.shader,
                   .options = call.options,
                   .arguments = call.arguments,
                   .grid = call.grid.value_or(Extent{result.pixels(), result.slices()}),
                   .steps_per_item = call.steps_per_item,
                   .output = result.surface,
                   .nodes = nodes_};
  for (const Value& input : call.inputs) kernel.inputs.push_back(input.surface);
  plan_.kernels.push_back(std::move(kernel));
  return result;
}

Plan Builder::Finish() && {
  for (TensorId id : graph_.inputs) plan_.inputs.push_back(ValueOf(id).surface);
  for (TensorId id : graph_.outputs) plan_.outputs.push_back(ValueOf(id).surface);
  for (const Node& node : graph_.nodes) {
    if (std::ranges::count(kNormalizingOps, node.op) == 0) continue;
    const Value input = ValueOf(node.inputs.front());
    if (!input.units.whole) plan_.surfaces[input.surface].tolerates_half = false;
  }
  // The host converts these, and a result that is beyond a half's range should still come back.
  for (const std::vector<SurfaceId>* ends : {&plan_.inputs, &plan_.outputs}) {
    for (SurfaceId id : *ends) plan_.surfaces[id].tolerates_half = false;
  }
  return std::move(plan_);
}

}  // namespace baton::gpu
