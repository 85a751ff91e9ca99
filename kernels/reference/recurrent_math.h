// The arithmetic that the recurrent operators share. Whatever a node's types, it is done on floats:
// those of an integer tensor count its steps.
#pragma once

#include <cstdint>
#include <span>

#include "graph/operands.h"
#include "graph/ops/recurrent.h"

namespace baton::reference {

// Calls `use` with the elements of some weights. Old converters stored int8 weights as uint8.
template <typename Use>
void WithStoredWeights(const TensorView& weights, Use use) {
  if (weights.type() == DataType::kFloat32) return use(weights.as<const float>());
  if (weights.type() == DataType::kInt16) return use(weights.as<const int16_t>());
  return use(weights.as<const int8_t>());
}

// How a row of floats meets the weights that it is multiplied by.
enum class RowForm { kAsItIs, kSymmetric, kAsymmetric };

RowForm RowFormOf(const TensorView& input, const TensorView& weights, bool asymmetric);

// Turns real numbers into the steps of a byte whose range fits them, and returns its scale.
float FitRow(RowForm form, std::span<float> row);

// Fills `row` with the steps of a tensor's elements from `first` on, and returns their scale.
float LoadRow(const TensorView& tensor, int64_t first, RowForm form, std::span<float> row);

// Gives the sums that each row of `weights` made one scale, and returns it.
float ShareScale(const TensorView& weights, std::span<float> sums);

// The part that takes the time, which a faster kernel may replace.
class RecurrentMath {
 public:
  virtual ~RecurrentMath() = default;

  // sums[r][c] is the sum over k of x[r][k] * weights[c][k], with the weights as they are stored.
  // With integer weights, x holds whole numbers, and the exact sum is rounded once.
  virtual void Multiply(const TensorView& weights, const float* x, int64_t rows, float* sums) const;

  // In place, and only for float nodes.
  virtual void Logistic(std::span<float> values) const;
  virtual void Tanh(std::span<float> values) const;

  void Activate(const CellActivation& activation, std::span<float> values) const;
};

// For integer nodes: in place, within 1e-5, and the same on every platform.
void TabulatedLogistic(std::span<float> values);
void TabulatedTanh(std::span<float> values);

}  // namespace baton::reference
