// The losses of a classifier.

#include "import/idioms/indexing.h"
#include "import/idioms/normalization.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

// Inputs 1 and 2 are the labels and the weight of each class. Classes lie along axis 1.
Value LikelihoodLoss(Call& n, Value log_probabilities) {
  Value labels = AsInt64(n.input(1));
  Value counts = Fill(ShapeOf(labels), 1, DataType::kBool);
  if (n.has("ignore_index")) {
    counts = Combine(Op::kNotEqual, labels, n.WideInt("ignore_index"));
    labels = Select(counts, labels, 0);
  }
  Value weights = Cast(counts, log_probabilities.type());
  if (n.optional(2)) weights = weights * Take(n.input(2, 1), labels, 0);
  const Value picked = Squeeze(GatherElements(log_probabilities, Unsqueeze(labels, {1}), 1), {1});
  const Value losses = Select(counts, -picked * weights, 0);

  const auto total = [](Value x) { return Reduce(Op::kSum, Flat(x), Shape{0}, false); };
  const Op reduction =
      n.Choice<Op>("reduction", {{"mean", Op::kMean}, {"sum", Op::kSum}, {"none", Op::kIdentity}});
  if (reduction == Op::kIdentity) return losses;
  return reduction == Op::kSum ? total(losses) : total(losses) / total(weights);
}

Value SoftmaxCrossEntropyLoss(Call& n) {
  const Value log_probabilities = Softmax(Op::kLogSoftmax, n.input(0), 1);
  return n.SetAll({LikelihoodLoss(n, log_probabilities), log_probabilities});
}

constexpr Operator kLossOperators[] = {
    {"NegativeLogLikelihoodLoss", [](Call& n) { return LikelihoodLoss(n, n.input(0)); }},
    {"SoftmaxCrossEntropyLoss", SoftmaxCrossEntropyLoss},
};

}  // namespace

std::span<const Operator> LossOperators() { return kLossOperators; }

}  // namespace baton::onnx
