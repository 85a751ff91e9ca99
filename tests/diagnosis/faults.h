// Ways for a mock accelerator to go wrong.
#pragma once

#include <algorithm>
#include <functional>
#include <utility>

#include "baton/diagnosis.h"
#include "tests/delegation/fixture.h"

namespace baton::test {

using Spoiler = std::function<void(const Graph& partition, const Operands& node)>;

// Calls `spoil` after the file's node `index` has run.
inline auto At(int index, Spoiler spoil) {
  return [index, spoil = std::move(spoil)](const Graph& partition, const Operands& node) {
    if (node.node().origins.front() == index) spoil(partition, node);
    return Status();
  };
}

inline Spoiler AddTo(int64_t element, float error) {
  return [=](const Graph& /*partition*/, const Operands& node) {
    node.output().as<float>()[element] += error;
  };
}

// Whether no other kernel can see the node's first input, as when it is fused with its producer.
inline bool HidesInput(const Graph& partition, const Operands& node) {
  const TensorId input = node.node().inputs.front();
  return std::ranges::count(partition.inputs, input) +
             std::ranges::count(partition.outputs, input) ==
         0;
}

}  // namespace baton::test
