// What the two ways to convolve, by GEMM and depthwise, have in common.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/window.h"
#include "kernels/cpu/image_kernel.h"
#include "kernels/cpu/lowering.h"

namespace baton::cpu {

// Whether every zero point that it has is 0.
bool IsSymmetric(const TensorView& tensor);

// Whether the weights and the bias can be packed in advance.
bool HasConstantWeights(const Operands& node);

// That, in a node whose input and output are both floats, bytes or shorts. Shorts need weights of
// at most 8 bits, without a zero point.
bool HasPackableWeights(const Operands& node);

// A hybrid convolution runs as one of floats, on an input that is rounded as quantizing it would.
bool IsHybridConvolution(const Operands& node);

// The head's window on the chain's input, with any fused padding folded in.
Window ChainWindow(const Chain& chain, const Context& context);

// One value for each of `channels`, padded so that a vector can be loaded from any of them.
template <typename T, typename ValueOf>
std::vector<T> PerChannel(int64_t channels, const Context& context, ValueOf value_of) {
  std::vector<T> values(channels + context.kernels.vector.lanes);
  for (int64_t c = 0; c < channels; ++c) values[c] = static_cast<T>(value_of(c));
  return values;
}

// 0 if the node has no bias.
template <typename T>
T BiasOf(const Operands& node, int64_t channel) {
  return node.has_input(2) ? node.input(2).as<T>()[channel] : 0;
}

// The same for a sum of shorts. As the reference adds it in a double, so do the kernels.
inline double WideBiasOf(const Operands& node, int64_t channel) {
  return node.has_input(2) ? static_cast<double>(node.input(2).index(channel)) : 0;
}

// From each channel's sum to steps of the node's output. None for floats.
std::vector<float> Multipliers(const Operands& node, const Context& context);

// All that a chain does after its head.
class ChainEpilogue {
 public:
  ChainEpilogue(const Chain& chain, const Context& context);

  // For results that start at this row and channel.
  micro::Epilogue At(const ImageTask& task, int64_t row, int64_t channel) const;

 private:
  micro::Epilogue prototype_ = {};
  std::vector<float> slopes_;
};

}  // namespace baton::cpu
