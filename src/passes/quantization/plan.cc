#include "passes/quantization/plan.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "graph/op_definition.h"
#include "graph/ops/convolution.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/reduction.h"
#include "passes/quantization/constants.h"

namespace baton::quantization {
namespace {

// Beyond this, a number is a stand-in for infinity, as in an attention mask.
constexpr float kMostMagnitude = 1e8F;
// In its exponents, a larger step would leave a softmax no ratio finer than 7 to 1.
constexpr float kMostSoftmaxStep = 2;

bool Scales(const Node& node, Scaling scaling) {
  const IntegerForm* form = FindIntegerForm(node.op);
  return form != nullptr && form->scaling == scaling;
}

class Planner {
 public:
  Planner(const Graph& graph, std::span<const Observation> observations, DataType type)
      : graph_(graph), observations_(observations), type_(type), uses_(CountUses(graph)) {}

  Plan Run() && {
    FindRelevantRanges();
    ChooseCoveredRanges();
    FindUnfitTensors();
    FindIndexArithmetic();
    for (const Node& node : graph_.nodes) {
      const bool has_floats = !Inputs(node).empty() || !Outputs(node).empty();
      plan_.reasons.push_back(has_floats ? Objection(node) : "");
      plan_.forms.push_back(has_floats && plan_.reasons.back().empty() ? FindIntegerForm(node.op)
                                                                       : nullptr);
    }
    LeaveStrandedMovesInFloats();
    return std::move(plan_);
  }

 private:
  std::vector<TensorId> Inputs(const Node& node) const { return FloatsAmong(graph_, node.inputs); }
  std::vector<TensorId> Outputs(const Node& node) const {
    return FloatsAmong(graph_, node.outputs);
  }

  Interval OverOutputs(const Node& node, const std::vector<Interval>& ranges) const {
    Interval all;
    for (TensorId id : Outputs(node)) all = Hull(all, ranges[id]);
    return all;
  }

  // The node gives the same results if its inputs are clamped to this.
  Interval NeededBy(const Node& node) const {
    if (Scales(node, Scaling::kPicks) || ReluBounds(node.op)) {
      return OverOutputs(node, plan_.relevant);
    }
    // From here on, the logistic function is within half a step of its limits.
    const float flat = std::log(2.0F * static_cast<float>(1 << ElementBits(type_)));
    switch (node.op) {
      case Op::kLogistic:
        return {-flat, flat};
      case Op::kTanh:
        return {-flat / 2, flat / 2};
      case Op::kHardSwish:
        return {-3, kEveryNumber.max};
      default:
        return kEveryNumber;
    }
  }

  void FindRelevantRanges() {
    std::vector<Interval>& relevant = plan_.relevant;
    relevant.resize(graph_.tensors.size());
    const auto need = [&](TensorId id, Interval range) {
      const TensorInfo& tensor = graph_.tensors[id];
      const Interval held = tensor.constant ? IntervalOf(tensor) : observations_[id].seen;
      relevant[id] = Hull(relevant[id], Overlap(range, held));
    };
    for (TensorId id : FloatsAmong(graph_, graph_.outputs)) need(id, kEveryNumber);
    for (const Node& node : std::views::reverse(graph_.nodes)) {
      for (TensorId id : Inputs(node)) {
        // Calibration may have looked up only a few rows of a table.
        const bool is_table = graph_.tensors[id].constant && Inputs(node).size() == 1;
        need(id, is_table ? kEveryNumber : NeededBy(node));
      }
    }
  }

  void ChooseCoveredRanges() {
    std::vector<Interval>& covered = plan_.covered = plan_.relevant;
    for (TensorId id = 0; id < std::ssize(covered); ++id) {
      // An output's extremes, such as the best score, are often all that an app looks at.
      if (graph_.tensors[id].constant || std::ranges::count(graph_.outputs, id) > 0) continue;
      covered[id] = Overlap(covered[id], observations_[id].bulk);
    }
    // What only one node reads is made in the scale that the node wants, and so is rounded once.
    for (const Node& node : std::views::reverse(graph_.nodes)) {
      const Interval results = OverOutputs(node, covered);
      for (TensorId id : Inputs(node)) {
        if (uses_[id] > 1 || graph_.tensors[id].constant) continue;
        if (Scales(node, Scaling::kPicks)) covered[id] = results;
        if (Scales(node, Scaling::kBlends)) covered[id] = Hull(covered[id], results);
      }
    }
  }

  void FindUnfitTensors() {
    for (TensorId id = 0; id < std::ssize(graph_.tensors); ++id) {
      unfit_.push_back(graph_.tensors[id].is_variable ? "is state"
                       : plan_.relevant[id].magnitude() > kMostMagnitude
                           ? "holds NaN, infinite or huge numbers"
                           : nullptr);
    }
    for (const Node& node : graph_.nodes) {
      const TensorId id = node.op == Op::kSoftmax ? node.inputs[0] : kNoTensor;
      if (id == kNoTensor || unfit_[id] != nullptr) continue;
      const float step = Covering(plan_.covered[id], type_).scale();
      if (step * node.attributes<SoftmaxAttributes>().beta > kMostSoftmaxStep) {
        unfit_[id] = "spans too wide a range for the softmax that reads it";
      }
    }
  }

  // An index that is off by one is wrong altogether. Its arithmetic starts after the last layer
  // with weights, whose results are estimates anyway.
  void FindIndexArithmetic() {
    const std::vector<int> producers = FindProducers(graph_);
    std::vector<bool> indexes(graph_.tensors.size());
    for (const Node& node : std::views::reverse(graph_.nodes)) {
      const bool leads_to_index = std::ranges::any_of(node.outputs, [&](TensorId id) {
        return indexes[id] ||
               (node.op == Op::kCast && kIndexTypes.contains(graph_.tensors[id].type));
      });
      if (!leads_to_index) continue;
      for (TensorId id : Inputs(node)) {
        const int from = producers[id];
        if (graph_.tensors[id].constant ||
            (from != kNoNode && Scales(graph_.nodes[from], Scaling::kWeighted))) {
          continue;
        }
        indexes[id] = true;
        unfit_[id] = "is part of computing an index";
      }
    }
  }

  // Why the node cannot run on integers, or nothing.
  std::string Objection(const Node& node) const {
    if (node.op == Op::kDiv) return "LiteRT's integer DIV fails when a divisor rounds to 0";
    const IntegerForm* form = FindIntegerForm(node.op);
    if (form == nullptr || !form->types.contains(type_)) {
      return Text("Baton does not quantize ", Name(node.op), " to ", type_);
    }
    if (form->scaling == Scaling::kWeighted) {
      const TensorInfo* bias = BiasOf(graph_, node);
      if (!graph_.tensors[node.inputs[1]].constant || (bias != nullptr && !bias->constant)) {
        return "its weights or its bias are not constant";
      }
      if (graph_.tensors[node.inputs[1]].shape.elements() == 0) return "it has no weights";
    }
    if (node.op == Op::kBatchMatmul && Inputs(node).size() < 2) {
      return "its second operand is already quantized";
    }
    if (node.op == Op::kFullyConnected &&
        (graph_.tensors[node.inputs[1]].quantization.block_size != 0 ||
         node.attributes<FullyConnectedAttributes>().int4_inputs)) {
      return "it is already quantized, in blocks";
    }
    for (const std::vector<TensorId>& ids : {Inputs(node), Outputs(node)}) {
      for (TensorId id : ids) {
        if (unfit_[id] != nullptr) return Text(DescribeTensor(graph_, id), " ", unfit_[id]);
      }
    }
    return "";
  }

  // Adds to `reached` each node that can take integers from one in it, or going back, give them.
  void Spread(bool forward, std::vector<bool>& reached) const {
    const int count = static_cast<int>(graph_.nodes.size());
    std::vector<bool> carries(graph_.tensors.size());
    for (int i = 0; i < count; ++i) {
      const int index = forward ? i : count - 1 - i;
      if (plan_.forms[index] == nullptr) continue;
      std::vector<TensorId> from = Inputs(graph_.nodes[index]);
      std::vector<TensorId> to = Outputs(graph_.nodes[index]);
      if (!forward) std::swap(from, to);
      for (TensorId id : from) reached[index] = reached[index] || carries[id];
      for (TensorId id : to) carries[id] = carries[id] || reached[index];
    }
  }

  // Rounding floats only to move them would gain nothing.
  void LeaveStrandedMovesInFloats() {
    std::vector<bool> reached;
    for (const IntegerForm* form : plan_.forms) {
      reached.push_back(form != nullptr && form->computes());
    }
    Spread(/*forward=*/false, reached);
    Spread(/*forward=*/true, reached);
    for (size_t index = 0; index < reached.size(); ++index) {
      if (plan_.forms[index] == nullptr || reached[index]) continue;
      plan_.forms[index] = nullptr;
      plan_.reasons[index] = "it has only floats before it and after it";
    }
  }

  const Graph& graph_;
  std::span<const Observation> observations_;
  DataType type_;
  std::vector<int> uses_;
  std::vector<const char*> unfit_;  // For each tensor, why integers cannot hold it, or null.
  Plan plan_;
};

}  // namespace

Plan MakePlan(const Graph& graph, std::span<const Observation> observations, DataType type) {
  return Planner(graph, observations, type).Run();
}

std::vector<TensorId> FloatsAmong(const Graph& graph, std::span<const TensorId> ids) {
  std::vector<TensorId> floats;
  std::ranges::copy_if(ids, std::back_inserter(floats), [&](TensorId id) {
    return id != kNoTensor && graph.tensors[id].type == DataType::kFloat32;
  });
  return floats;
}

}  // namespace baton::quantization
