#include "delegates/htp/compiler/islands/rounding.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

#include "builder/quantization.h"
#include "delegates/htp/compiler/islands/lookups.h"
#include "graph/ops/elementwise.h"
#include "passes/rewrite.h"

namespace baton::htp {
namespace {

using ir::Value;

// What stands for a float tensor once its operands are rounded. By default, nothing does.
struct Estimate {
  Value value = {};
  double peak = INFINITY;   // No exact element has a greater magnitude.
  double error = INFINITY;  // No element of `value` is farther from the exact one.
};

Estimate ProductOf(const Estimate& a, const Estimate& b) {
  return {.peak = a.peak * b.peak, .error = a.error * (b.peak + b.error) + a.peak * b.error};
}

class Rounder {
 public:
  Value operator()(const Value& y, Rewriter& rewriter) {
    if (!y.made_by(Op::kQuantize) || y.operand(0).type() != DataType::kFloat32 || !HasOneScale(y)) {
      return {};
    }
    rewriter_ = &rewriter;
    const std::vector<int> origins = rewriter.origins();
    const Estimate real = Computed(y.operand(0), kMaxDepth);
    if (!y.builder().ok()) known_.clear();
    if (!(real.error <= y.info().quantization.scale() / 4)) return {};
    rewriter.set_origins(origins);
    return rewriter.Redo(y, {real.value}, ir::Encoding::Of(y));
  }

 private:
  // Each level may sample all that lies below it.
  static constexpr int kMaxDepth = 12;

  Estimate Rounded(const Value& real, int depth) {
    if (const auto found = known_.find(real.id()); found != known_.end()) return found->second;
    Estimate result = Computed(real, depth);
    const bool is_stored = real.made_by(Op::kDequantize) && HasOneScale(real.operand(0));
    if (result.value && !is_stored && !real.Scalar()) {
      const auto scale = static_cast<float>((result.peak + result.error) / INT16_MAX);
      if (!std::isnormal(scale)) return {};
      const ir::Encoding shorts = {DataType::kInt16, {{scale}, {0}}};
      if (real.producer() != nullptr) rewriter_->set_origins(real.producer()->origins);
      result.value = Dequantize(real.builder().Emit(Op::kQuantize, {result.value}, {}, shorts),
                                shorts.quantization);
      result.error += scale / 2;
    }
    return known_[real.id()] = result;
  }

  Estimate Computed(const Value& real, int depth) {
    if (const double peak = PeakOf(real, *rewriter_); std::isfinite(peak)) return {real, peak, 0};
    const Node* node = real.producer();
    if (depth == 0 || node == nullptr || node->outputs.size() > 1 ||
        ActivationOf(*node).value_or(Clamp()) != Clamp()) {
      return {};
    }
    std::vector<Value> operands = OperandsOf(real);
    const auto rounded = [&](int i) {
      const Estimate operand = Rounded(operands[i], depth - 1);
      operands[i] = operand.value;
      return operand;
    };
    Estimate result;
    if (OnlyPicks(real) || ReluBounds(node->op)) {
      // A quantize passes these, so they need no rounding of their own.
      result = Computed(operands[0], depth - 1);
      operands[0] = result.value;
    } else {
      result = BoundsOf(real, rounded);
    }
    if (!std::isfinite(result.peak + result.error)) return {};
    rewriter_->set_origins(node->origins);
    result.value = rewriter_->Redo(real, operands, {});
    return result;
  }

  // `rounded(i)` is called once for each operand that has to be an activation.
  template <typename Rounding>
  Estimate BoundsOf(const Value& y, Rounding rounded) const {
    const Op op = y.producer()->op;
    // Of a normalization's multipliers or offsets, which stay floats.
    const auto factor = [&](int i, double absent) {
      return y.operand(i) ? PeakOf(y.operand(i), *rewriter_) : absent;
    };
    // These can magnify an error without limit.
    const auto if_exact = [&](double peak) {
      return rounded(0).error == 0 ? Estimate{.peak = peak, .error = 0} : Estimate();
    };
    switch (op) {
      case Op::kAdd:
      case Op::kMaximum:
      case Op::kMinimum:
      case Op::kMul:
      case Op::kPrelu:
      case Op::kSub: {
        const Estimate a = rounded(0);
        Estimate b = rounded(1);
        if (op == Op::kPrelu) b.peak = std::max(b.peak, 1.0);
        if (op == Op::kPrelu || op == Op::kMul) return ProductOf(a, b);
        return {.peak = a.peak + b.peak, .error = a.error + b.error};
      }
      case Op::kPow:
        if (y.operand(1).Scalar() != 2) return {};
        [[fallthrough]];
      case Op::kSquare: {
        const Estimate x = rounded(0);
        return ProductOf(x, x);
      }
      case Op::kAbs:
      case Op::kAveragePool2D:
      case Op::kMean:
      case Op::kNeg:
      case Op::kReduceMax:
      case Op::kReduceMin:
      case Op::kResizeBilinear:
      case Op::kTanh:
        return rounded(0);
      case Op::kLogistic:
        return {.peak = 1, .error = rounded(0).error / 4};
      case Op::kSum:
        return ProductOf(rounded(0), {.peak = CountOf(y.operand(0)) / CountOf(y), .error = 0});
      case Op::kBatchNorm: {
        const Estimate scaled = ProductOf(rounded(0), {.peak = factor(1, 1), .error = 0});
        return {.peak = scaled.peak + factor(2, 0), .error = scaled.error};
      }
      case Op::kLayerNorm:
        return if_exact(std::sqrt(y.FixedSize(-1)) * factor(1, 1) + factor(2, 0));
      case Op::kL2Normalization:
      case Op::kSoftmax:
        return if_exact(1);
      default:
        return {};
    }
  }

  static double CountOf(const Value& x) {
    return ir::IsFixed(x.outline()) ? static_cast<double>(x.outline()->elements()) : NAN;
  }

  Rewriter* rewriter_ = nullptr;
  std::map<TensorId, Estimate> known_;  // By exact tensor, its rounded form.
};

}  // namespace

Status RoundIntermediates(Graph& island) { return Rewriter::Apply(Rounder(), island); }

}  // namespace baton::htp
