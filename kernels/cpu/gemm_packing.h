#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "backend/weight_store.h"
#include "base/arithmetic.h"
#include "graph/ops/convolution.h"
#include "kernels/cpu/gemm_choice.h"
#include "kernels/micro/microkernels.h"

namespace baton::cpu {

// As many packed weights as stay in the second-level cache beside a band of the input.
inline constexpr int64_t kWeightBlockBytes = int64_t{160} << 10;

// The zero point of quantized weights once they are packed as int8.
inline int32_t PackedZero(const TensorView& weights) {
  return weights.quantization().zero_point() - (weights.type() == DataType::kUint8 ? 128 : 0);
}

// The byte kernels sum x * (w - weight_zero). This adds the rest of (x - input_zero) *
// (w - weight_zero) to the bias of a channel whose `depth` packed weights come to `weight_sum`.
inline int32_t FoldedBias(int32_t bias, int64_t input_zero, int64_t weight_sum, int64_t depth,
                          int32_t weight_zero) {
  return static_cast<int32_t>(bias - input_zero * (weight_sum - depth * weight_zero));
}

// Whether the kernels can compute a node that sums `depth` products. For bytes, the weights have
// one zero point, and int32 holds every partial sum. For shorts, it holds the sum of the weights.
bool HasExactSums(const Operands& node, int64_t depth);

// A filter in the panels that GemmArgs describes, one group after another.
struct PackedFilter {
  int64_t segments;
  int64_t segment_weights;  // Before they are padded to `depth`.
  int64_t depth;
  int64_t read_depth;     // For GemmArgs: integers read into the padding, and floats must not.
  int64_t channel_bytes;  // Of all the weights of one output channel.
  int64_t group_bytes;
  const std::byte* panels;
  // Quantized weights are packed as int8, so uint8 ones have 128 taken off, and this is the sum
  // of each channel's.
  const int32_t* sums;
};

// `segment_taps` consecutive taps make one segment.
Result<PackedFilter> PackFilter(const TensorView& filter, const FilterLayout& layout,
                                int64_t segment_taps, const micro::GemmFamily& family,
                                const micro::GemmKernel& kernel, WeightStore& store);

// A filter that is made of some taps of another.
struct FilterPart {
  std::string name;     // Tells it from every other part.
  FilterLayout layout;  // Its strides are not used.
  // The index in the whole filter of the first weight of one of the part's taps.
  std::function<int64_t(int64_t channel, int64_t tap)> locate;
};

Result<PackedFilter> PackFilterPart(const TensorView& filter, const FilterPart& part,
                                    int64_t segment_taps, const micro::GemmFamily& family,
                                    const micro::GemmKernel& kernel, WeightStore& store);

// Floats, int8 or uint8. One of the strides is 1.
struct MatrixView {
  const std::byte* data;
  DataType type;
  int64_t depth;
  int64_t columns;
  int64_t depth_stride;
  int64_t column_stride;
};

// Packs a matrix as a filter of one segment, quickly enough to do in a run. `sums` is for bytes.
void PackMatrix(const MatrixView& matrix, const micro::GemmFamily& family,
                const micro::GemmKernel& kernel, std::byte* panels, int32_t* sums);

}  // namespace baton::cpu
