#include "builder/outline_rules.h"

#include <algorithm>
#include <bitset>

#include "builder/axiswise.h"
#include "graph/ops/checks.h"
#include "graph/ops/convolution.h"
#include "graph/ops/gathering.h"
#include "graph/ops/matmul.h"
#include "graph/ops/movement.h"
#include "graph/ops/padding.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshape.h"

namespace baton::ir {
namespace {

Outline Broadcasted(const Outline& a, const Outline& b) {
  if (!a || !b) return {};
  const int rank = std::max(a->rank(), b->rank());
  Shape result = a->Extended(rank);
  const Shape other = b->Extended(rank);
  for (int axis = 0; axis < rank; ++axis) {
    if (result[axis] == 1 || (result[axis] == kOpen && other[axis] != 1))
      result[axis] = other[axis];
  }
  return result;
}

// The rules for a node's first output, given that its inputs all have ranks.
class Rules {
 public:
  Rules(const Operands& node, std::span<const Outline> inputs) : node_(node), inputs_(inputs) {}

  Outline Apply() const {
    switch (node_.op()) {
      case Op::kShape:
        return Shape{in(0).rank()};
      case Op::kTranspose:
        return Transposed();
      case Op::kExpandDims:
        return WithNewAxis(Number(1), 1);
      case Op::kPack:
        return WithNewAxis(node_.attributes<AxisAttributes>().axis, node_.input_count());
      case Op::kOneHot:
        return WithNewAxis(node_.attributes<AxisAttributes>().axis, Number(1).value_or(kOpen));
      case Op::kSqueeze:
        return Without(Axes(node_.attributes<SqueezeAttributes>().axes));
      case Op::kUnpack:
        return Without(Axes({node_.attributes<AxisAttributes>().axis}));
      case Op::kArgMax:
      case Op::kArgMin:
        return Without(Axes(List(1)));
      case Op::kConcatenation:
        return Concatenated();
      case Op::kSplit:
        return Opened(1, Axes(List(0)));
      case Op::kSplitV:
        return Opened(0, Axes(List(2)));
      case Op::kTopKV2:
        return Opened(0, Axes({-1}));
      case Op::kStridedSlice:
        return Sliced();
      case Op::kPad:
      case Op::kPadv2:
      case Op::kMirrorPad:
        return Padded();
      case Op::kGather:
        return Gathered();
      case Op::kGatherNd:
        return GatheredByCoordinates();
      case Op::kFullyConnected:
        return Connected();
      case Op::kBatchMatmul:
        return Multiplied();
      case Op::kConv2D:
      case Op::kTransposeConv:
        return Image(in(1)[0]);
      case Op::kDepthwiseConv2D:
      case Op::kConv3DTranspose:
        return Image(in(1)[3]);
      case Op::kConv3D:
        return Image(in(1)[4]);
      case Op::kAveragePool2D:
      case Op::kL2Pool2D:
      case Op::kMaxPool2D:
        return Image(in(0)[3]);
      case Op::kResizeBilinear:
      case Op::kResizeNearestNeighbor:
        return Resized();
      case Op::kSlice:
      case Op::kTile:
      case Op::kDilate:
      case Op::kDepthToSpace:
      case Op::kSpaceToDepth:
      case Op::kStablehloPad:
      case Op::kStablehloReduceWindow:
        return OfRank(in(0).rank());
      case Op::kScanGru:
      case Op::kScanLstm:
      case Op::kScanRnn:
        return Shape{in(0)[0], in(0)[1], in(1)[1]};
      default:
        return IsReduction(node_.op()) ? Reduced() : Outline();
    }
  }

  // What an input with one number for each axis says of the shape that it describes.
  Outline Described(int input) const {
    if (input >= node_.input_count() || !inputs_[input] || in(input).rank() != 1) return {};
    if (const std::optional<Shape> dims = List(input)) {
      return std::ranges::all_of(*dims, [](int64_t dim) { return dim >= kOpen; }) ? dims
                                                                                  : Outline();
    }
    return in(input)[0] >= 0 && in(input)[0] <= kMaxRank ? OfRank(in(input)[0]) : Outline();
  }

 private:
  using AxisSet = std::optional<std::bitset<kMaxRank>>;

  const Shape& in(int input) const { return *inputs_[input]; }

  std::optional<Shape> List(int input) const {
    if (!node_.input(input).is_constant()) return {};
    const Result<Shape> list = ReadIndices(node_, input);
    return list.ok() ? std::optional(*list) : std::nullopt;
  }

  std::optional<int64_t> Number(int input) const {
    const std::optional<Shape> list = List(input);
    return list && list->rank() == 1 ? std::optional((*list)[0]) : std::nullopt;
  }

  AxisSet Axes(std::initializer_list<int64_t> list) const { return Axes(Shape(list)); }
  AxisSet Axes(const std::optional<Shape>& list) const {
    if (!list || list->rank() == 0) return {};
    std::bitset<kMaxRank> axes;
    for (int64_t entry : *list) {
      const Result<int> axis = ResolveAxis(entry, in(node_.op() == Op::kSplit ? 1 : 0).rank());
      if (!axis.ok()) return {};
      axes[*axis] = true;
    }
    return axes;
  }

  Outline Without(const AxisSet& axes) const {
    if (!axes) return {};
    Shape result;
    for (int axis = 0; axis < in(0).rank(); ++axis) {
      if (!(*axes)[axis]) result.push_back(in(0)[axis]);
    }
    return result;
  }

  Outline Opened(int input, const AxisSet& axes, int64_t size = kOpen) const {
    if (!axes) return OfRank(in(input).rank());
    Shape result = in(input);
    for (int axis = 0; axis < result.rank(); ++axis) {
      if ((*axes)[axis]) result[axis] = size;
    }
    return result;
  }

  Outline WithNewAxis(std::optional<int64_t> position, int64_t size) const {
    if (!position) return OfRank(in(0).rank() + 1);
    const Result<int> axis = ResolveAxis(*position, in(0).rank() + 1);
    return axis.ok() ? WithAxis(in(0), *axis, std::max(size, kOpen)) : Outline();
  }

  Outline Transposed() const {
    const std::optional<Shape> axes = List(1);
    Shape result = Shape::Filled(in(0).rank(), kOpen);
    for (int i = 0; axes && i < result.rank(); ++i) {
      if (const Result<int> axis = ResolveAxis((*axes)[i], result.rank()); axis.ok()) {
        result[i] = in(0)[*axis];
      }
    }
    return result;
  }

  Outline Concatenated() const {
    const Result<int> axis = ResolveAxis(node_.attributes<AxisAttributes>().axis, in(0).rank());
    if (!axis.ok()) return {};
    Shape result = in(0);
    for (int i = 1; i < node_.input_count(); ++i) {
      for (int k = 0; k < result.rank(); ++k) {
        if (k != *axis) {
          result[k] = std::max(result[k], in(i)[k]);
        } else if (result[k] != kOpen) {
          result[k] = in(i)[k] == kOpen ? kOpen : result[k] + in(i)[k];
        }
      }
    }
    return result;
  }

  Outline Sliced() const {
    const auto& masks = node_.attributes<StridedSliceAttributes>();
    if ((masks.ellipsis_mask | masks.new_axis_mask | masks.shrink_axis_mask) != 0) return {};
    const std::optional<Shape> steps = List(3);
    if (!steps) return OfRank(in(0).rank());
    Shape result = in(0);
    for (int axis = 0; axis < std::min(steps->rank(), result.rank()); ++axis) {
      const bool whole = ((masks.begin_mask & masks.end_mask) >> axis & 1U) != 0;
      if (!whole || (*steps)[axis] != 1) result[axis] = kOpen;
    }
    return result;
  }

  Outline Padded() const {
    if (!node_.input(1).is_constant()) return OfRank(in(0).rank());
    const Result<Margins> margins = ReadMargins(node_, 1, in(0).rank());
    if (!margins.ok()) return OfRank(in(0).rank());
    Shape result = in(0);
    for (int axis = 0; axis < result.rank(); ++axis) {
      if (result[axis] != kOpen) result[axis] += margins->before[axis] + margins->after[axis];
    }
    return result;
  }

  Outline Gathered() const {
    const auto& gather = node_.attributes<GatherAttributes>();
    const Result<int> axis = ResolveAxis(gather.axis, in(0).rank());
    if (!axis.ok() || gather.batch_axes < 0 || gather.batch_axes > in(1).rank()) return {};
    const Shape front = Joined(in(0).dims().first(*axis), in(1).dims().subspan(gather.batch_axes));
    return front.rank() + in(0).rank() - *axis - 1 > kMaxRank
               ? Outline()
               : Joined(front.dims(), in(0).dims().subspan(*axis + 1));
  }

  Outline GatheredByCoordinates() const {
    if (in(1).rank() == 0 || in(1).back() < 0 || in(1).back() > in(0).rank()) return {};
    return Joined(in(1).dims().first(in(1).rank() - 1), in(0).dims().subspan(in(1).back()));
  }

  Outline Reduced() const {
    const bool keeps = node_.attributes<ReduceAttributes>().keep_dims;
    return keeps ? Opened(0, Axes(List(1)), 1) : Without(Axes(List(1)));
  }

  Outline Connected() const {
    if (!node_.attributes<FullyConnectedAttributes>().keep_dims) return Shape{kOpen, in(1)[0]};
    return Opened(0, Axes({-1}), in(1)[0]);
  }

  Outline Multiplied() const {
    if (in(0).rank() < 2 || in(1).rank() < 2) return {};
    const auto& product = node_.attributes<BatchMatMulAttributes>();
    Shape result = *Broadcasted(BatchAxes(in(0)), BatchAxes(in(1)));
    result.push_back(in(0)[in(0).rank() - (product.transpose_a ? 1 : 2)]);
    result.push_back(in(1)[in(1).rank() - (product.transpose_b ? 2 : 1)]);
    return result;
  }

  Outline Image(int64_t channels) const {
    if (in(0).rank() < 4) return {};
    Shape result = Shape::Filled(in(0).rank(), kOpen);
    result[0] = in(0)[0];
    result.back() = channels;
    return result;
  }

  Outline Resized() const {
    const Outline space = Described(1);
    if (!space || space->rank() != 2 || in(0).rank() != 4) return Image(in(0)[3]);
    return Shape{in(0)[0], (*space)[0], (*space)[1], in(0)[3]};
  }

  const Operands& node_;
  std::span<const Outline> inputs_;
};

Outline InferFirst(const Operands& node, std::span<const Outline> inputs) {
  const Rules rules(node, inputs);
  switch (node.op()) {
    case Op::kRank:
    case Op::kVarHandle:
      return Shape();
    case Op::kRange:
    case Op::kUnique:
      return OfRank(1);
    case Op::kWhere:
      return Shape{kOpen, inputs[0] ? inputs[0]->rank() : kOpen};
    case Op::kFill:
    case Op::kRandomStandardNormal:
    case Op::kRandomUniform:
      return rules.Described(0);
    case Op::kBroadcastTo:
    case Op::kReshape:
      return rules.Described(1);
    case Op::kScatterNd:
      return rules.Described(2);
    case Op::kTranspose:
      if (inputs[0]) break;
      return rules.Described(1) ? OfRank(rules.Described(1)->rank()) : Outline();
    case Op::kBitcast:
      return node.input(0).type() == node.output().type() ? inputs[0] : Outline();
    case Op::kBatchNorm:
    case Op::kCumsum:
    case Op::kDynamicUpdateSlice:
    case Op::kL2Normalization:
    case Op::kLayerNorm:
    case Op::kLocalResponseNormalization:
    case Op::kLogSoftmax:
    case Op::kReverseSequence:
    case Op::kReverseV2:
    case Op::kSoftmax:
    case Op::kStablehloScatter:
      return inputs[0];
    default:
      break;
  }
  if (IsUnary(node.op())) return inputs[0];
  if (IsBroadcasting(node.op())) {
    Outline result = Shape();
    for (const Outline& input : inputs) result = Broadcasted(result, input);
    return result;
  }
  if (std::ranges::all_of(inputs, [](const Outline& input) { return input.has_value(); })) {
    return rules.Apply();
  }
  return node.op() == Op::kShape ? OfRank(1) : Outline();
}

}  // namespace

std::vector<Outline> InferOutlines(const Operands& node, std::span<const Outline> inputs) {
  if (node.output_count() == 0) return {};
  const Outline first = InferFirst(node, inputs);
  std::vector<Outline> outlines(node.output_count(), first);
  for (Outline& outline : std::span(outlines).subspan(1)) {
    if (node.op() == Op::kScanGru || node.op() == Op::kScanLstm || node.op() == Op::kScanRnn) {
      outline = first ? Shape{(*first)[1], (*first)[2]} : OfRank(2);
    }
  }
  const std::vector<Shape> probed = InferAxiswise(node, inputs);
  for (size_t i = 0; i < probed.size(); ++i) {
    if (!outlines[i] || outlines[i]->rank() != probed[i].rank()) continue;
    for (int axis = 0; axis < probed[i].rank(); ++axis) {
      if (probed[i][axis] != kOpen) (*outlines[i])[axis] = probed[i][axis];
    }
  }
  // Shape rules count on the limits of their inputs. A node that breaks them fails when it runs.
  for (Outline& outline : outlines) {
    if (outline && !Smallest(*outline).Check().ok()) outline.reset();
  }
  return outlines;
}

}  // namespace baton::ir
