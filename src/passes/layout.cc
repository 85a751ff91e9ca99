// Importers put a transpose on each side of every channels-last operator. This pass pushes each one
// down the graph, rewriting the nodes that it passes, until it meets another and they cancel.

#include <algorithm>
#include <bitset>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "builder/movement.h"
#include "graph/ops/convolution.h"
#include "graph/ops/gathering.h"
#include "graph/ops/movement.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshape.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

using ir::Value;
using AxisSet = std::bitset<kMaxRank>;

// The order of the TRANSPOSE that made `x`, if one did.
std::optional<Shape> OrderOf(const Value& x) {
  if (!x || !x.made_by(Op::kTranspose)) return {};
  const std::optional<std::vector<int64_t>> list = x.operand(1).Integers();
  if (!list || !x.outline() || std::ssize(*list) != x.rank()) return {};
  const Shape order(*list);
  return std::ranges::is_permutation(order, ir::AllAxes(order.rank())) ? std::optional(order)
                                                                       : std::nullopt;
}

// As ir::Transpose, but in one step from whatever `x` was transposed from.
Value Reordered(const Value& x, const Shape& order) {
  const std::optional<Shape> earlier = OrderOf(x);
  if (!earlier || earlier->rank() != order.rank()) return Transpose(x, order);
  return Transpose(x.operand(0), Permuted(*earlier, order));
}

// Redoes one node on what its input was transposed from. Axis i of that input, as the node knows
// it, is axis `order[i]` of the stored tensor.
class Passage {
 public:
  Passage(const Value& y, const Shape& order, Rewriter& rewriter)
      : y_(y), node_(*y.producer()), order_(order), rewriter_(rewriter), inputs_(OperandsOf(y)) {}

  // Nothing, unless the operator and its operands allow it.
  using Way = Value (Passage::*)();
  static Way WayThrough(Op op) {
    if (ir::IsUnary(op) || op == Op::kBitcast) return &Passage::Unary;
    if (ir::IsBroadcasting(op)) return &Passage::Elementwise;
    if (ir::IsReduction(op)) return &Passage::Reduction;
    switch (op) {
      case Op::kArgMax:
      case Op::kArgMin:
        return &Passage::Reduction;
      case Op::kBatchNorm:
      case Op::kFullyConnected:
      case Op::kL2Normalization:
      case Op::kLayerNorm:
      case Op::kLogSoftmax:
      case Op::kSoftmax:
        return &Passage::AlongLastAxis;
      case Op::kBroadcastTo:
      case Op::kMirrorPad:
      case Op::kPad:
      case Op::kPadv2:
      case Op::kTile:
        return &Passage::WithEntryPerAxis;
      case Op::kCumsum:
      case Op::kReverseV2:
      case Op::kSplitV:
        return &Passage::WithNamedAxes;
      case Op::kConcatenation:
        return &Passage::Concatenation;
      case Op::kExpandDims:
        return &Passage::ExpandDims;
      case Op::kGather:
        return &Passage::Gather;
      case Op::kReshape:
        return &Passage::Reshape;
      case Op::kShape:
        return &Passage::ShapeOf;
      case Op::kSqueeze:
        return &Passage::Squeeze;
      case Op::kStridedSlice:
        return &Passage::Slice;
      default:
        return nullptr;
    }
  }

 private:
  int rank() const { return order_.rank(); }
  ir::Builder& builder() const { return y_.builder(); }

  Value Stored(Value x) const {
    if (x.rank() < rank()) x = Unsqueeze(x, ir::AllAxes(rank() - x.rank()));
    return Reordered(x, ir::Inverse(order_));
  }
  int StoredAxis(int64_t axis) const { return static_cast<int>(order_[y_.operand(0).Axis(axis)]); }
  Value StoredList(const Value& list) const {
    return ir::Gather(list, builder().Indices(ir::Inverse(order_)), 0);
  }

  // Makes a constant operand name the stored tensor's axes, and returns those.
  std::optional<AxisSet> RenameAxes(Value& operand) const {
    std::optional<std::vector<int64_t>> list = operand.Integers();
    if (!list) return {};
    AxisSet axes;
    for (int64_t& axis : *list) axes.set(axis = StoredAxis(axis));
    operand = builder().Constant(*operand.outline(), *list);
    return axes;
  }

  // The order once the stored tensor has lost some axes.
  Shape Without(const AxisSet& dropped) const {
    Shape order;
    for (int64_t axis : order_) {
      if (!dropped[axis]) order.push_back(axis - (dropped << (kMaxRank - axis)).count());
    }
    return order;
  }

  Value Redo(const Shape& order, const Attributes* attributes = nullptr) {
    if (inputs_.front() == y_.operand(0)) inputs_.front() = Stored(inputs_.front());
    return Transpose(rewriter_.Redo(y_, inputs_, ir::Encoding::Of(y_), attributes), order);
  }

  Value Unary() {
    const bool has_axis =
        y_.info().quantization.per_channel() || inputs_[0].info().quantization.per_channel();
    const bool changes_rank = node_.op == Op::kBitcast && y_.type() != inputs_[0].type();
    return has_axis || changes_rank ? Value() : Redo(order_);
  }

  Value Elementwise() {
    for (Value& x : inputs_) {
      if (!x.outline() || x.rank() > rank()) return {};
      if (std::ranges::count(*x.outline(), 1) < x.rank()) x = Stored(x);
    }
    return Transpose(rewriter_.Redo(y_, inputs_, ir::Encoding::Of(y_)), order_);
  }

  Value Concatenation() {
    const Attributes attributes =
        AxisAttributes{StoredAxis(node_.attributes<AxisAttributes>().axis)};
    for (Value& x : inputs_) x = Reordered(x, ir::Inverse(order_));
    return Transpose(rewriter_.Redo(y_, inputs_, ir::Encoding::Of(y_), &attributes), order_);
  }

  Value AlongLastAxis() {
    const bool flattens =
        node_.op == Op::kFullyConnected && !node_.attributes<FullyConnectedAttributes>().keep_dims;
    return order_.back() != rank() - 1 || flattens ? Value() : Redo(order_);
  }

  Value WithEntryPerAxis() {
    if (!IsFixed(inputs_[1]) || inputs_[1].rank() == 0 || inputs_[1].size(0) != rank()) return {};
    inputs_[1] = StoredList(inputs_[1]);
    return Redo(order_);
  }

  Value WithNamedAxes() { return RenameAxes(inputs_.back()) ? Redo(order_) : Value(); }

  Value Reduction() {
    const std::optional<AxisSet> axes = RenameAxes(inputs_[1]);
    if (!axes) return {};
    return Redo(node_.attributes<ReduceAttributes>().keep_dims ? order_ : Without(*axes));
  }

  Value Squeeze() {
    SqueezeAttributes squeeze = node_.attributes<SqueezeAttributes>();
    if (squeeze.axes.rank() == 0) return {};
    AxisSet axes;
    for (int i = 0; i < squeeze.axes.rank(); ++i)
      axes.set(squeeze.axes[i] = StoredAxis(squeeze.axes[i]));
    const Attributes attributes = squeeze;
    return Redo(Without(axes), &attributes);
  }

  // The new axis is stored just before the one that follows it, or else before the last.
  Value ExpandDims() {
    const std::optional<double> given = inputs_[1].Scalar();
    if (!given || !y_.outline() || rank() == kMaxRank) return {};
    const int position = y_.Axis(static_cast<int64_t>(std::clamp<double>(*given, -99, 99)));
    const int64_t stored = position < rank() ? order_[position] : rank() - 1;
    Shape order = order_;
    for (int axis = 0; axis < rank(); ++axis) order[axis] += order[axis] >= stored ? 1 : 0;
    inputs_[1] = builder().Constant<int64_t>({}, {stored});
    return Redo(WithAxis(order, position, stored));
  }

  Value Gather() {
    GatherAttributes gather = node_.attributes<GatherAttributes>();
    if (gather.batch_axes != 0 || !inputs_[1].outline() || inputs_[1].rank() > 1) return {};
    gather.axis = StoredAxis(gather.axis);
    const Attributes attributes = gather;
    return Redo(inputs_[1].rank() == 1 ? order_ : Without(AxisSet().set(gather.axis)), &attributes);
  }

  Value Slice() {
    const auto& masks = node_.attributes<StridedSliceAttributes>();
    if ((masks.ellipsis_mask | masks.new_axis_mask | masks.shrink_axis_mask) != 0 ||
        !IsFixed(inputs_[1]) || inputs_[1].rank() != 1 || inputs_[1].size(0) > rank()) {
      return {};
    }
    // The axes that it does not list are taken whole.
    const auto listed = static_cast<int>(inputs_[1].size(0));
    const Value ones = builder().Indices(Shape::Filled(rank() - listed, 1));
    for (int i = 1; i <= 3; ++i) inputs_[i] = StoredList(List(builder(), {inputs_[i], ones}));
    StridedSliceAttributes moved = {.end_is_offset = masks.end_is_offset};
    for (int axis = 0; axis < rank(); ++axis) {
      const auto bit = [&](uint32_t mask) { return axis >= listed ? 1U : mask >> axis & 1U; };
      moved.begin_mask |= bit(masks.begin_mask) << order_[axis];
      moved.end_mask |= bit(masks.end_mask) << order_[axis];
    }
    const Attributes attributes = moved;
    return Redo(order_, &attributes);
  }

  Value ShapeOf() {
    const Value stored = rewriter_.Redo(y_, {inputs_[0].operand(0)}, ir::Encoding::Of(y_));
    return ir::Gather(stored, builder().Indices(order_), 0);
  }

  // It passes if every run of axes that the reshape merges is a run in the stored tensor too.
  Value Reshape() {
    if (!IsFixed(y_) || !IsFixed(inputs_[0]) || y_.outline()->elements() == 0) return {};
    const Shape& from = *inputs_[0].outline();
    const Shape& to = *y_.outline();
    if (from.elements() != to.elements()) return {};
    const Shape strides = Permuted(Permuted(from, ir::Inverse(order_)).Strides(), order_);
    Shape new_strides = to;
    int next = rank();
    int64_t left = 1;  // Of the run of old axes that is being dealt out, from the back.
    int64_t stride = 1;
    for (int axis = to.rank() - 1; axis >= 0; --axis) {
      while (left % to[axis] != 0) {
        if (from[--next] == 1) continue;
        if (left > 1 && strides[next] != stride * left) return {};
        if (left == 1) stride = strides[next];
        left *= from[next];
      }
      new_strides[axis] = stride;
      stride *= to[axis];
      left /= to[axis];
    }
    // Axes of size 1 have no stride of their own, and leading ones stay in front.
    for (int axis = 0; axis < to.rank() && to[axis] == 1; ++axis) new_strides[axis] = kMaxElements;
    Shape stored = ir::AllAxes(to.rank());
    std::ranges::sort(std::span(&stored[0], stored.rank()), {}, [&](int64_t axis) {
      return std::pair(-new_strides[static_cast<int>(axis)], axis);
    });
    const Value x = ir::Reshape(inputs_[0].operand(0), builder().Indices(Permuted(to, stored)));
    return Transpose(x, ir::Inverse(stored));
  }

  static bool IsFixed(const Value& x) { return ir::IsFixed(x.outline()); }

  const Value& y_;
  const Node& node_;
  const Shape& order_;
  Rewriter& rewriter_;
  std::vector<Value> inputs_;
};

// For each tensor, whether a transpose that is pushed down from its node may come to another.
std::vector<bool> FindPathsToTransposes(const Graph& graph) {
  std::vector<bool> leads(graph.tensors.size());
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    const bool any =
        std::ranges::any_of(node->outputs, [&](TensorId id) -> bool { return leads[id]; });
    for (TensorId id : node->outputs) leads[id] = any;
    const bool passes = any && node->op != Op::kShape && Passage::WayThrough(node->op) != nullptr;
    if (node->op != Op::kTranspose && !passes) continue;
    for (TensorId id : node->inputs) {
      if (id != kNoTensor) leads[id] = true;
    }
  }
  return leads;
}

Value PushTranspose(const Value& y, Rewriter& rewriter, bool may_cancel) {
  const Op op = y.producer()->op;
  if (const std::optional<Shape> order = OrderOf(y)) {
    return OrderOf(y.operand(0)) ? Reordered(y.operand(0), *order) : Value();
  }
  const Passage::Way way = Passage::WayThrough(op);
  if (way == nullptr) return {};
  std::vector<Value> data = OperandsOf(y);
  if (!ir::IsBroadcasting(op) && op != Op::kConcatenation) data.resize(1);
  const auto leader = std::ranges::max_element(
      data, {}, [](const Value& x) { return OrderOf(x).value_or(Shape()).rank(); });
  const std::optional<Shape> order = OrderOf(*leader);
  if (!order) return {};

  // With nothing to cancel, it still moves where that adds none: that lets neighbours fuse. But it
  // stays before a node that makes the tensor larger, such as a pad, which fuses with what follows.
  const auto is_free = [&](const Value& x) { return x.is_constant() || OrderOf(x) == order; };
  const auto frees_one = [&](const Value& x) { return OrderOf(x) && rewriter.IsSole(x); };
  const bool costs_nothing = std::ranges::all_of(data, is_free) &&
                             std::ranges::any_of(data, frees_one) &&
                             y.producer()->outputs.size() == 1 &&
                             way != Passage::WayThrough(Op::kPad) && op != Op::kReshape;
  if (!may_cancel && !costs_nothing && op != Op::kShape) return {};
  return (Passage(y, *order, rewriter).*way)();
}

}  // namespace

Status CancelTransposes(Graph& graph) {
  const std::vector<bool> leads = FindPathsToTransposes(graph);
  return Rewriter::Apply(
      [&](const Value& y, Rewriter& rewriter) {
        return PushTranspose(y, rewriter, leads[rewriter.subject()]);
      },
      graph);
}

}  // namespace baton
