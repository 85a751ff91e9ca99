// What GemmArgs needs besides the operands, and does not change from one run to the next.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/cpu/gemm_packing.h"
#include "kernels/cpu/lowering.h"

namespace baton::cpu {

// The zero point of packed weights, with the segment of ones by which the kernels correct for it.
class WeightZero {
 public:
  WeightZero(const Operands& node, int64_t segment_weights, const micro::GemmFamily& family);

  int32_t value() const { return value_; }

  void Fill(micro::GemmArgs& args) const {
    args.weight_zero = value_;
    args.ones = ones_.data();
  }

 private:
  int32_t value_;
  std::vector<int8_t> ones_;
};

// That, and the bias and the multiplier of each output of a packed filter.
class FilterConstants {
 public:
  // More `outputs` than the node has channels go through them again.
  FilterConstants(const Operands& node, const Context& context, const PackedFilter& filter,
                  int64_t outputs);

  // For a call whose channels start at `output`.
  void Fill(int64_t output, micro::GemmArgs& args) const {
    if (!float_bias_.empty()) args.bias = &float_bias_[output];
    if (!integer_bias_.empty()) args.bias = &integer_bias_[output];
    if (!wide_bias_.empty()) args.bias = &wide_bias_[output];
    if (!multipliers_.empty()) args.multipliers = &multipliers_[output];
    weight_zero_.Fill(args);
  }

 private:
  WeightZero weight_zero_;
  // One of these three.
  std::vector<float> float_bias_;
  std::vector<int32_t> integer_bias_;
  std::vector<double> wide_bias_;
  std::vector<float> multipliers_;
};

}  // namespace baton::cpu
