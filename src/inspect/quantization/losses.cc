#include "inspect/quantization/losses.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <utility>

namespace baton::quantization {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void ErrorSum::Add(const Elements& expected, const Elements& actual, Interval relevant) {
  const auto read = [&](const Elements& elements, int64_t i) {
    if (i >= elements.size()) return 0.0;
    return std::clamp<double>(elements.Get(i), relevant.min, relevant.max);
  };
  for (int64_t i = 0; i < std::max(expected.size(), actual.size()); ++i) {
    const double right = read(expected, i);
    if (!std::isfinite(right)) continue;
    const double found = read(actual, i);
    const double error = std::isnan(found) ? kInfinity : std::abs(found - right);
    signal_ += right * right;
    noise_ += error * error;
    worst_ = std::max(worst_, error);
  }
}

QuantizedModel::Loss ErrorSum::Named(std::string name) const {
  return {std::move(name), noise_ == 0 ? kInfinity : 10 * std::log10(signal_ / noise_), worst_};
}

LayerProbe::LayerProbe(const Graph& floats, const QuantizedGraph& quantized)
    : quantized_(quantized), graph_(floats), sums_(quantized.layers.size()) {
  graph_.tensors = quantized.graph.tensors;
  std::set<TensorId> outputs(floats.outputs.begin(), floats.outputs.end());
  for (int index : quantized.layers) {
    Node layer = quantized.graph.nodes[index];
    for (TensorId& id : layer.inputs) {
      if (id == kNoTensor || quantized.sources[id] == id || graph_.tensors[id].constant) continue;
      const auto rounded = static_cast<TensorId>(graph_.tensors.size());
      graph_.tensors.push_back(quantized.graph.tensors[id]);
      graph_.nodes.push_back({Op::kQuantize, {quantized.sources[id]}, {rounded}});
      id = rounded;
    }
    outputs.insert({layer.outputs.front(), quantized.sources[layer.outputs.front()]});
    graph_.nodes.push_back(std::move(layer));
  }
  graph_.outputs.assign(outputs.begin(), outputs.end());
}

void LayerProbe::Add(const TensorTable& tensors) {
  for (size_t layer = 0; layer < sums_.size(); ++layer) {
    const TensorId result = quantized_.graph.nodes[quantized_.layers[layer]].outputs.front();
    const TensorId source = quantized_.sources[result];
    sums_[layer].Add(Elements(tensors[source]), Elements(tensors[result]),
                     quantized_.relevant[source]);
  }
}

std::vector<QuantizedModel::Loss> LayerProbe::Losses() const {
  const Graph& graph = quantized_.graph;
  std::vector<QuantizedModel::Loss> losses;
  for (size_t layer = 0; layer < sums_.size(); ++layer) {
    losses.push_back(
        sums_[layer].Named(DescribeNode(graph, graph.nodes[quantized_.layers[layer]])));
  }
  std::ranges::stable_sort(losses, {}, &QuantizedModel::Loss::sqnr);
  std::set<std::string> listed;
  std::erase_if(losses,
                [&](const QuantizedModel::Loss& loss) { return !listed.insert(loss.name).second; });
  return losses;
}

}  // namespace baton::quantization
