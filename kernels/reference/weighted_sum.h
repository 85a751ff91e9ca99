#pragma once

#include <cstddef>
#include <cstdint>

#include "graph/operands.h"
#include "kernels/reference/hybrid.h"
#include "kernels/reference/rounding.h"

namespace baton::reference {

// Evenly spaced elements of a tensor.
struct Strip {
  int64_t first;
  int64_t stride = 1;
};

// The arithmetic of every operator that takes (input, weights, optional bias), in all their types.
// The sum is a double: it holds sums of integers exactly, and makes the order of floats hardly
// matter.
class WeightedSum {
 public:
  WeightedSum(const Operands& node, Clamp activation);

  static int64_t ScratchBytes(const Operands& node);

  // Announces the inputs that the next sums draw on, which a hybrid node quantizes together.
  void StartRow(Strip inputs, int64_t count);

  // Adds `count` products. `group` is the index of the weights' scale: their channel or block.
  void Add(Strip inputs, Strip weights, int64_t count, int64_t group);

  // Writes what was added since the last call, with the bias of `channel`.
  void Finish(int64_t channel, int64_t output_index);

  struct Factors {
    const std::byte* data;
    Strip strip;
    int32_t zero_point;
  };
  using Dot = double (*)(const Factors& inputs, const Factors& weights, int64_t count);

 private:
  const TensorView& input_;
  const TensorView& weights_;
  const TensorView* bias_;
  const TensorView& output_;
  Clamp activation_;
  Quantizer quantizer_;
  Dot dot_;
  // As in TFLite, an int32 output is the sum of the elements as they are stored.
  bool raw_;
  bool hybrid_;
  bool asymmetric_;
  bool to_even_;
  int8_t* quantized_;
  RowEncoding row_;
  double sum_ = 0;
};

}  // namespace baton::reference
