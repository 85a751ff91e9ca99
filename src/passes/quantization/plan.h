// Decides which nodes run on integers, and what range each tensor's integers cover.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "passes/quantization/integer_forms.h"
#include "passes/quantization/observation.h"

namespace baton::quantization {

struct Plan {
  // For each tensor, where its values make a difference to the outputs, and what to cover.
  std::vector<Interval> relevant;
  std::vector<Interval> covered;
  // For each node, its integer form, or else null and a reason. One without floats has neither.
  std::vector<const IntegerForm*> forms;
  std::vector<std::string> reasons;
};

Plan MakePlan(const Graph& graph, std::span<const Observation> observations, DataType type);

// Those of `ids` that are float32 tensors.
std::vector<TensorId> FloatsAmong(const Graph& graph, std::span<const TensorId> ids);

}  // namespace baton::quantization
