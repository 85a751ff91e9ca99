#include "delegates/htp/executor/kernels/image.h"

#include <cmath>

#include "base/errors.h"
#include "delegates/htp/compiler/builders/elementwise_unary.h"
#include "delegates/htp/compiler/lowering.h"
#include "kernels/reference/pixels.h"

namespace baton::htp {
namespace {

// Along one axis, each output needs span_of(its position).
template <typename SpanOf>
Result<Access> BySpans(int axis, int64_t outputs, SpanOf span_of) {
  BATON_RETURN_IF_ERROR(CheckSpanCount(outputs));
  return Access{.follows = axis, .spans = std::make_shared<Spans>(outputs, span_of)};
}

// Only the taps on the image, so that no tile is copied for the sake of its padding.
Result<Access> TapsOnImage(int axis, const WindowAxis& window) {
  if (!window.padded())
    return Access{.follows = axis, .extent = window.taps, .stride = window.stride};
  return BySpans(axis, window.output, [&](int64_t out) {
    const Range taps = window.TapsInside(out);
    return Range{window.Position(out, taps.begin), window.Position(out, taps.end)};
  });
}

PoolAxis PoolAxisOf(const WindowAxis& window) {
  return {static_cast<int32_t>(window.input), static_cast<int32_t>(window.taps),
          static_cast<int32_t>(window.stride), static_cast<int32_t>(window.pad_before)};
}

// A large window is taken a row at a time, so that no tile has to hold all of it. The rows' results
// are of the element `between`.
Status AddPool(Builder& builder, Opcode opcode, PoolParameters parameters, Element between,
               const Value& result) {
  constexpr int64_t kLargeWindow = 1024;
  static_assert(kLargeWindow <= PoolParameters::kMostTaps);
  const auto [y, x] = PoolWindow(builder.node());
  parameters.y = PoolAxisOf(y);
  parameters.x = PoolAxisOf(x);
  Read read = {builder.Input(0)};
  BATON_ASSIGN_OR_RETURN(read.axes[2], TapsOnImage(2, x));
  if (std::min(y.taps, y.input) * std::min(x.taps, x.input) > kLargeWindow) {
    PoolParameters of_rows = parameters;
    of_rows.y = PoolAxisOf({});
    Dims shape = result.shape;
    shape[1] = y.input;
    read = {
        builder.Add({opcode, Parameters::Of(of_rows), {read}, builder.Temporary(between, shape)})};
    // An average still has to count the columns.
    if (opcode == Opcode::kMaxPool) parameters.x = PoolAxisOf({});
  }
  BATON_ASSIGN_OR_RETURN(read.axes[1], TapsOnImage(1, y));
  builder.Add({opcode, Parameters::Of(parameters), {read}, result});
  return {};
}

// A new encoding keeps the elements' order, so it can come after the pool, where there are fewer.
Status MaxPool(Builder& builder) {
  const Operands node = builder.node();
  const Clamp activation = node.attributes<PoolAttributes>().activation;
  const bool recodes = !SameElements(node.input(0), node.output());
  const Value output = builder.Output();
  const Element element = builder.element(output);
  const Value maxima = recodes ? builder.Temporary(element, output.shape) : output;
  PoolParameters parameters = {};
  parameters.rounding = RoundingOf(node.output(), recodes ? Clamp() : activation);
  BATON_RETURN_IF_ERROR(AddPool(builder, Opcode::kMaxPool, parameters, element, maxima));
  if (!recodes) return {};
  return Recode(builder, maxima, node.input(0), output, node.output(), {}, activation);
}

Status AveragePool(Builder& builder) {
  const Operands node = builder.node();
  PoolParameters parameters = {};
  parameters.rounding = RoundingOf(node.output(), node.attributes<PoolAttributes>().activation);
  parameters.zero_point = ZeroPointOf(node.input(0));
  BATON_ASSIGN_OR_RETURN(parameters.scale, MakeScale(StepOf(node.input(0)) / StepOf(node.output()),
                                                     "input 0's scale over the output's"));
  return AddPool(builder, Opcode::kAveragePool, parameters, Element::kS64, builder.Output());
}

// Adds the table of one axis to the reads, and says what the image's read needs along it.
Status AddNeighbours(Builder& builder, int axis, std::vector<Read>& reads) {
  const Operands node = builder.node();
  const int64_t outputs = node.output().shape[axis];
  const auto neighbours_of = [inputs = node.input(0).shape[axis], outputs,
                              resize = node.attributes<ResizeAttributes>()](int64_t out) {
    return reference::BilinearNeighbours(out, inputs, outputs, resize);
  };
  const auto span_of = [&](int64_t out) {
    const reference::Neighbours neighbours = neighbours_of(out);
    return Range{neighbours.first, neighbours.second + 1};
  };
  BATON_ASSIGN_OR_RETURN(reads.front().axes[axis], BySpans(axis, outputs, span_of));
  Dims shape = {1, 1, 1, Neighbours::kNumbers};
  shape[axis] = outputs;
  const auto fill = [neighbours_of, outputs](std::span<int32_t> numbers) {
    auto number = numbers.begin();
    for (int64_t out = 0; out < outputs; ++out) {
      const auto [first, second, fraction] = neighbours_of(out);
      *number++ = static_cast<int32_t>(first);
      *number++ = static_cast<int32_t>(second);
      *number++ = first == second ? 0 : static_cast<int32_t>(std::ldexp(fraction, 31));
    }
  };
  reads.push_back(Read::Whole(builder.Constant<int32_t>(shape, fill)));
  reads.back().axes[axis] = Access::Along(axis);
  return {};
}

Status ResizeBilinear(Builder& builder) {
  const Operands node = builder.node();
  const TensorView& image = node.input(0);
  const double ratio = StepOf(image) / StepOf(node.output());
  // The reference rounds several times on its way between two neighbours.
  BATON_RETURN_IF_ERROR(CheckCancellation(4 * ratio * ReachOf(image), "the interpolation's terms"));
  BATON_ASSIGN_OR_RETURN(const Scale scale,
                         MakeScale(std::ldexp(ratio, -HeadroomOf(ElementOf(image.type()))),
                                   "the interpolation's multiplier"));
  std::vector reads = {Read{builder.Input(0)}};
  for (int axis : {1, 2}) BATON_RETURN_IF_ERROR(AddNeighbours(builder, axis, reads));
  const ResizeParameters parameters = {ZeroPointOf(image), scale, RoundingOf(node.output())};
  builder.Add({Opcode::kResize, Parameters::Of(parameters), std::move(reads), builder.Output()});
  return {};
}

constexpr Lowering kImage[] = {
    {Op::kAveragePool2D, AveragePool},
    {Op::kMaxPool2D, MaxPool},
    {Op::kResizeBilinear, ResizeBilinear},
};

}  // namespace

std::span<const Lowering> ImageLowerings() { return kImage; }

}  // namespace baton::htp
