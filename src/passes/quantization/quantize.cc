// Each float tensor may get integer twins. A node reads the float or a twin, and whichever is not
// there yet is made from what is, so conversions appear exactly where floats and integers meet.

#include "passes/quantization/quantize.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/errors.h"
#include "graph/verifier.h"
#include "passes/quantization/bias.h"
#include "passes/quantization/constants.h"
#include "passes/quantization/plan.h"
#include "passes/rewrite.h"

namespace baton::quantization {
namespace {

// Kernels bound the multiplier that turns their integer results into the output's steps. A larger
// one would only add steps between those that a result can take.
constexpr float kMostMultiplier = 64;
// int16 has precision to spare, and one bit of it buys room for what calibration did not see.
constexpr float kInt16Headroom = 2;

class GraphQuantizer {
 public:
  GraphQuantizer(const Graph& floats, std::span<const Observation> observations, DataType type)
      : floats_(floats),
        observations_(observations),
        plan_(MakePlan(floats, observations, type)),
        type_(type),
        twins_(floats.tensors.size()),
        only_integers_(floats.tensors.size()),
        result_{.graph = floats, .sources = std::vector<TensorId>(floats.tensors.size())} {
    result_.graph.nodes.clear();
    std::iota(result_.sources.begin(), result_.sources.end(), 0);
  }

  Result<QuantizedGraph> Run() && {
    for (size_t index = 0; index < floats_.nodes.size(); ++index) {
      Node node = floats_.nodes[index];
      origins_ = node.origins;
      const IntegerForm* form = plan_.forms[index];
      if (form != nullptr) {
        BATON_RETURN_IF_ERROR(MakeInteger(node, form->scaling));
      } else {
        for (TensorId id : FloatsAmong(floats_, node.inputs)) ProvideFloats(id);
      }
      const auto position = static_cast<int>(result_.graph.nodes.size());
      if (form != nullptr && form->computes()) result_.layers.push_back(position);
      if (const std::string& reason = plan_.reasons[index]; !reason.empty()) {
        result_.remainders.push_back({position, reason});
      }
      result_.graph.nodes.push_back(std::move(node));
    }
    for (TensorId id : floats_.outputs) ProvideFloats(id);
    BATON_RETURN_IF_ERROR(Verify(result_.graph));
    result_.relevant = std::move(plan_.relevant);
    return std::move(result_);
  }

 private:
  const Quantization& TableOf(TensorId id) const { return result_.graph.tensors[id].quantization; }

  TensorId Add(TensorId source, TensorInfo tensor) {
    result_.graph.tensors.push_back(std::move(tensor));
    result_.sources.push_back(source);
    return static_cast<TensorId>(result_.sources.size() - 1);
  }

  TensorId AddTwin(TensorId id, const Quantization& table) {
    const TensorInfo& real = floats_.tensors[id];
    const std::string name = Text(real.name, "/", type_, std::string(twins_[id].size(), '\''));
    return twins_[id].emplace_back(Add(id, {name, type_, real.shape, table}));
  }

  void Convert(Op op, TensorId from, TensorId to) {
    result_.graph.nodes.push_back({op, {from}, {to}, {}, origins_});
  }

  void ProvideFloats(TensorId id) {
    if (!only_integers_[id]) return;
    Convert(Op::kDequantize, twins_[id].front(), id);
    only_integers_[id] = false;
  }

  Result<TensorId> ProvideIntegers(TensorId id, const Quantization& table) {
    for (TensorId twin : twins_[id]) {
      if (TableOf(twin) == table) return twin;
    }
    const TensorId twin = AddTwin(id, table);
    if (const TensorInfo& real = floats_.tensors[id]; real.constant) {
      BATON_ASSIGN_OR_RETURN(result_.graph.tensors[twin], Rounded(real, type_, table));
    } else {
      Convert(Op::kQuantize, only_integers_[id] ? twins_[id].front() : id, twin);
    }
    return twin;
  }

  Quantization Planned(TensorId id, float least_scale = 0) const {
    const bool has_headroom = type_ == DataType::kInt16 && !floats_.tensors[id].constant;
    const float factor = has_headroom ? kInt16Headroom : 1;
    const Interval& range = plan_.covered[id];
    return Covering({range.min * factor, range.max * factor}, type_, least_scale);
  }

  // The encoding in which the tensor costs no further rounding.
  Quantization Natural(TensorId id) const {
    return twins_[id].empty() || floats_.tensors[id].constant ? Planned(id)
                                                              : TableOf(twins_[id].front());
  }

  Status MakeInteger(Node& node, Scaling scaling) {
    BATON_ASSIGN_OR_RETURN(const Quantization table, ReadIntegers(node, scaling));
    for (TensorId& id : node.outputs) {
      if (floats_.tensors[id].type != DataType::kFloat32) continue;
      only_integers_[id] = true;
      id = AddTwin(id, table);
    }
    return {};
  }

  // Gives the node integer inputs, and returns the encoding of its outputs.
  Result<Quantization> ReadIntegers(Node& node, Scaling scaling) {
    switch (scaling) {
      case Scaling::kWeighted:
        return ReadWeights(node);
      case Scaling::kLinear:
      case Scaling::kProduct:
      case Scaling::kCurve:
        return ReadEachInItsScale(node, scaling);
      default:
        return ReadAllInOneScale(node);
    }
  }

  Result<Quantization> ReadAllInOneScale(Node& node) {
    const std::vector<TensorId> reals = FloatsAmong(floats_, node.inputs);
    Quantization table = Natural(reals.front());
    if (std::ranges::any_of(reals, [&](TensorId id) { return Natural(id) != table; })) {
      table = Planned(node.outputs.front());
    }
    for (TensorId& id : node.inputs) {
      if (std::ranges::count(reals, id) == 0) continue;
      BATON_ASSIGN_OR_RETURN(id, ProvideIntegers(id, table));
    }
    return table;
  }

  Result<Quantization> ReadEachInItsScale(Node& node, Scaling scaling) {
    float largest = 0;
    float product = 1;
    for (TensorId& id : node.inputs) {
      if (floats_.tensors[id].type != DataType::kFloat32) continue;
      Quantization table = Natural(id);
      // XNNPACK takes a constant matrix for weights, which have no zero point.
      if (node.op == Op::kBatchMatmul && floats_.tensors[id].constant) {
        const float magnitude = plan_.covered[id].magnitude();
        table = {Covering({-magnitude, magnitude}, type_).scales, {0}};
      }
      largest = std::max(largest, table.scale());
      product *= table.scale();
      BATON_ASSIGN_OR_RETURN(id, ProvideIntegers(id, table));
    }
    const float step = scaling == Scaling::kLinear    ? largest
                       : scaling == Scaling::kProduct ? product
                                                      : 0;
    return PrescribedOutput(node.op, type_)
        .value_or(Planned(node.outputs.front(), step / kMostMultiplier));
  }

  Result<Quantization> ReadWeights(Node& node) {
    const TensorId x = node.inputs[0];
    const TensorId w = node.inputs[1];
    const TensorId y = node.outputs.front();
    const Quantization of_input = Natural(x);
    const Quantization of_weights =
        ChannelScales(floats_.tensors[w], *OutputAxisOfWeights(node.op), BiasOf(floats_, node),
                      of_input.scale(), Planned(y).scale());
    Quantization of_sums = {of_weights.scales, of_weights.zero_points};
    for (float& scale : of_sums.scales) scale *= of_input.scale();

    const DataType wide = type_ == DataType::kInt16 ? DataType::kInt64 : DataType::kInt32;
    BATON_ASSIGN_OR_RETURN(const TensorInfo weights,
                           Rounded(floats_.tensors[w], DataType::kInt8, of_weights));
    BATON_ASSIGN_OR_RETURN(TensorInfo bias,
                           CorrectedBias(floats_, node, weights, observations_[x].means));
    BATON_ASSIGN_OR_RETURN(bias, Rounded(bias, wide, of_sums));
    node.inputs.resize(std::max<size_t>(node.inputs.size(), 3));
    BATON_ASSIGN_OR_RETURN(node.inputs[0], ProvideIntegers(x, of_input));
    node.inputs[1] = Add(w, weights);
    node.inputs[2] = Add(kNoTensor, std::move(bias));
    return Planned(y, std::ranges::max(of_sums.scales) / kMostMultiplier);
  }

  const Graph& floats_;
  std::span<const Observation> observations_;
  Plan plan_;
  DataType type_;
  // For each float tensor, its twins, and whether an integer node wrote the first in its stead.
  std::vector<std::vector<TensorId>> twins_;
  std::vector<bool> only_integers_;
  std::vector<int> origins_;  // Of the node in hand.
  QuantizedGraph result_;
};

}  // namespace

Result<QuantizedGraph> QuantizeGraph(const Graph& graph, std::span<const Observation> observations,
                                     DataType activations) {
  return GraphQuantizer(graph, observations, activations).Run();
}

}  // namespace baton::quantization
