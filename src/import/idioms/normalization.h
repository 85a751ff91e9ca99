// Scales and biases are optional throughout.
#pragma once

#include <cstdint>

#include "builder/builder.h"

namespace baton::ir {

// One multiply-add for each channel, which is axis 1.
Value BatchNorm(Value x, Value scale, Value bias, Value mean, Value variance, float epsilon);

// Over the axes from `axis` on. Unless `centred`, it is the root-mean-square norm.
Value LayerNorm(Value x, Value scale, Value bias, int64_t axis, float epsilon, bool centred = true);

// Over space and each group of channels. The scale and bias have an entry for each channel.
Value GroupNorm(Value x, Value scale, Value bias, int64_t groups, float epsilon);
Value InstanceNorm(Value x, Value scale, Value bias, float epsilon);

// `op` is SOFTMAX or LOG_SOFTMAX.
Value Softmax(Op op, Value x, int64_t axis);

// The mean square of x less its mean, where `correction` is taken off the count.
Value Variance(Value x, const Shape& axes, bool keep_dims, double correction = 0);

}  // namespace baton::ir
