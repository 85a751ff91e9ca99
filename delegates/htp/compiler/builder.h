// What an operator's builder sees of its node, and how it adds operations.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "baton/status.h"
#include "delegates/htp/compiler/network.h"
#include "delegates/htp/compiler/numbers.h"
#include "graph/operands.h"

namespace baton::htp {

// With ones in front, or with the leading axes of a higher rank merged.
Dims DimsOf(const Shape& shape);

// Comes before an Access gets spans for so many positions, since every validation lists them.
Status CheckSpanCount(int64_t positions);

class Builder {
 public:
  // The graph and its table outlive the network, so a constant's `fill` may hold on to a node.
  Builder(const Graph& graph, std::span<TensorView> tensors) : graph_(graph), tensors_(tensors) {}

  void Begin(int node);
  Operands node() const { return {graph_.nodes[node_], tensors_}; }

  // An activation, which may be a constant. Its shape is DimsOf the tensor's.
  Value Input(int i);
  // A new array for the node's operations to write.
  Value Output(int i = 0);
  // Makes an array that exists the output.
  void SetOutput(int i, const Value& value) { arrays_[node().node().outputs[i]] = value.array; }
  Value Temporary(Element element, const Dims& shape);

  // Fails with the rule unless the input is a constant. `what` names it: "the weights".
  Status RequireConstant(int i, std::string_view what) const;

  // `fill(std::span<T>)` writes the elements over zeros, and only if the partition is compiled.
  template <typename T, typename Fill>
  Value Constant(const Dims& shape, Fill fill) {
    const Value value = Temporary(kElementOf<T>, shape);
    network_.arrays.back().fill = [fill = std::move(fill), count = Volume(shape)](std::byte* to) {
      fill(std::span(reinterpret_cast<T*>(to), count));
    };
    return value;
  }
  template <typename T>
  Value Table(const Dims& shape, std::vector<T> elements) {
    return Constant<T>(shape, [held = std::move(elements)](std::span<T> to) {
      std::ranges::copy(held, to.begin());
    });
  }

  Element element(const Value& value) const { return network_.arrays[value.array].element; }

  // Returns its result.
  Value Add(Operation operation);

  // For a QUANTIZE of float32, and a DEQUANTIZE. The host does these on the way in and out.
  void QuantizeOnHost();
  void DequantizeOnHost();

  const Network& network() const { return network_; }
  // Those that were added since Begin.
  std::span<const Operation> node_operations() const {
    return std::span(network_.operations).subspan(first_operation_);
  }
  // After the last node of a whole partition.
  Result<Network> Finish() &&;

 private:
  // A tensor that crosses the boundary, and the integer one that it is on the device.
  struct Crossing {
    TensorId outside;
    TensorId inside;
    int array;
  };

  Value ValueOf(TensorId id);
  Port PortOf(const Crossing& crossing, int64_t index, bool is_output) const;

  const Graph& graph_;
  std::span<TensorView> tensors_;
  int node_ = kNoNode;
  size_t first_operation_ = 0;
  Network network_;
  std::map<TensorId, int> arrays_;
  std::vector<Crossing> inputs_;
  std::map<TensorId, TensorId> dequantized_;  // From the float to the integers.
};

}  // namespace baton::htp
