// Norms and softmax. A norm's last two outputs are the statistics that training would need.

#include "import/idioms/normalization.h"

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {
namespace {

template <Op kOp>
Value SoftmaxAlong(Promoted x, int64_t axis, Unused /*half_to_float*/) {
  return x.rank() > 0 ? Softmax(kOp, x, axis) : ReshapeLike(Softmax(kOp, Flat(x), 0), x);
}

// `result`, then the mean of x and the inverse of its deviation, if either is used.
std::vector<Value> WithStatistics(Call& call, Value result, Value x, const Shape& axes,
                                  bool keep_dims, double epsilon) {
  if (!call.IsUsed(1) && !call.IsUsed(2)) return {result, {}, {}};
  return {result, Reduce(Op::kMean, x, axes, keep_dims),
          Apply(Op::kRsqrt, Variance(x, axes, keep_dims) + epsilon)};
}

std::vector<Value> NormalizeLayer(Call& call, Promoted x, const std::vector<Value>& sizes,
                                  MaybeValue scale, MaybeValue bias, double epsilon) {
  const int first = x.Axis(-std::ssize(sizes));
  const Value result =
      LayerNorm(x, OrAbsent(scale), OrAbsent(bias), first, static_cast<float>(epsilon));
  const Shape axes(ir::AllAxes(x.rank()).dims().subspan(first));
  return WithStatistics(call, result, x, axes, true, epsilon);
}

std::vector<Value> NormalizeGroups(Call& call, Promoted x, MaybeValue scale, MaybeValue bias,
                                   Unused /*batch*/, Unused /*channels*/, Unused /*pixels*/,
                                   int64_t groups, double epsilon) {
  const Value result =
      GroupNorm(x, OrAbsent(scale), OrAbsent(bias), groups, static_cast<float>(epsilon));
  return WithStatistics(call, result, ir::Reshape(x, {Dim(x, 0), groups, -1}), {2}, false, epsilon);
}

// Here PyTorch leaves the statistics empty.
std::vector<Value> NormalizeBatch(Promoted x, MaybeValue scale, MaybeValue bias, Value mean,
                                  Value variance, Unused /*momentum*/, double epsilon) {
  const Value none = x.builder().Constant<float>({0}, {});
  return {
      BatchNorm(x, OrAbsent(scale), OrAbsent(bias), mean, variance, static_cast<float>(epsilon)),
      none, none};
}

std::vector<Value> NormalizeOrTrainBatch(Call& call, Promoted x, MaybeValue scale, MaybeValue bias,
                                         Value mean, Value variance, bool training,
                                         Unused /*momentum*/, double epsilon) {
  if (!training) return NormalizeBatch(x, scale, bias, mean, variance, {}, epsilon);
  return {
      call.Fail(Unimplemented("Baton lacks batch norm in training; call eval() before export"))};
}

// By the batch's own statistics. An instance norm is this, on a batch that is folded into channels.
std::vector<Value> NormalizeChannels(Call& call, Promoted x, MaybeValue scale, MaybeValue bias,
                                     Unused /*training*/, Unused /*momentum*/, double epsilon) {
  const auto normalize = [&](Value images) {
    return InstanceNorm(images, OrAbsent(scale), OrAbsent(bias), static_cast<float>(epsilon));
  };
  const Value channels = MoveAxis(x, 1, 0);
  const Value rows = ir::Reshape(channels, {1, Dim(x, 1), -1});
  const Value result = x.size(0) == 1 && x.rank() > 2
                           ? normalize(x)
                           : MoveAxis(ReshapeLike(normalize(rows), channels), 0, 1);
  return WithStatistics(call, result, rows, {0, 2}, false, epsilon);
}

constexpr Operator kNormalizationOperators[] = {
    Row<SoftmaxAlong<Op::kLogSoftmax>>("aten._log_softmax.out"),
    Row<NormalizeChannels>("aten._native_batch_norm_legit.no_stats_out"),
    Row<NormalizeOrTrainBatch>("aten._native_batch_norm_legit.out"),
    Row<NormalizeBatch>("aten._native_batch_norm_legit_no_training.out"),
    Row<SoftmaxAlong<Op::kSoftmax>>("aten._softmax.out"),
    Row<NormalizeGroups>("aten.native_group_norm.out"),
    Row<NormalizeLayer>("aten.native_layer_norm.out"),
};

}  // namespace

std::span<const Operator> NormalizationOperators() { return kNormalizationOperators; }

}  // namespace baton::executorch
