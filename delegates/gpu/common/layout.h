// Between the interpreter's row-major tensors and the GPU's slices of floats.
#pragma once

#include <cstdint>
#include <span>

#include "backend/thread_pool.h"
#include "base/bytes.h"
#include "baton/status.h"
#include "delegates/gpu/common/plan.h"
#include "graph/operands.h"

namespace baton::gpu {

inline constexpr float kLargestHalf = 65504;

// The elements from `first` on as a surface holds them: a float as it is, and an integer less the
// zero point of its channel. Weights of any type may be read so.
void ReadNumbers(const TensorView& tensor, int64_t first, std::span<float> numbers);

// Both allocate nothing. `texels` holds the whole tensor, as floats.
void ToTexels(const TensorView& tensor, float* texels, ThreadPool& threads);
void FromTexels(const float* texels, const TensorView& tensor, ThreadPool& threads);

struct PackedConstant {
  Buffer texels;
  bool is_half = false;
};

// `may_be_half` is false for a constant that the host reads back.
Result<PackedConstant> PackConstant(const Surface& surface, bool may_be_half);

}  // namespace baton::gpu
