#include "inspect/diagnosis/referee.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <vector>

#include "base/errors.h"
#include "inspect/diagnosis/sensitivity.h"
#include "inspect/elements.h"

namespace baton {
namespace {

// How many times further than the noise did, real rounding may move a result.
constexpr double kMargin = 3;

// In float32 each of their results is one rounding, at the most, of exact operands.
constexpr Op kOneRoundingOps[] = {
    Op::kAbs,     Op::kAdd,       Op::kConcatenation, Op::kDiv,  Op::kGather,
    Op::kMaximum, Op::kMaxPool2D, Op::kMinimum,       Op::kMul,  Op::kNeg,
    Op::kPad,     Op::kPrelu,     Op::kReciprocal,    Op::kRelu, Op::kRelu6,
    Op::kReshape, Op::kSlice,     Op::kStridedSlice,  Op::kSub,  Op::kTranspose};
// A GPU's division may be a few units off.
constexpr double kShareOfOneRounding = 0x1p-20;
constexpr double kFlushedFloat = 0x1p-120;

bool SameElements(const TensorView& a, const TensorView& b) {
  if (a.shape != b.shape) return false;
  if (a.type() == DataType::kString) {
    return std::ranges::equal(a.values<std::string_view>(), b.values<std::string_view>());
  }
  return std::equal(a.data, a.data + a.bytes(), b.data);
}

bool HasNan(const TensorView& tensor) {
  const Elements elements(tensor);
  for (int64_t i = 0; !elements.integral() && i < elements.size(); ++i) {
    if (std::isnan(elements.Get(i))) return true;
  }
  return false;
}

// The tolerance of each number of one output.
class Allowance {
 public:
  // `share` is of the right number's own magnitude.
  explicit Allowance(double least, double share = 0) : least_(least), share_(share) {}

  // In one node each result has a sensitivity of its own, and the mean makes up for the few runs.
  // Through several, any may be the one that rounding hits hardest.
  Allowance(double least, std::span<const double> deviations, bool one_node)
      : least_(least), deviations_(deviations), one_node_(one_node) {
    for (double deviation : deviations) {
      if (std::isinf(deviation)) continue;
      shared_ = one_node ? shared_ + deviation / static_cast<double>(deviations.size())
                         : std::max(shared_, deviation);
    }
  }

  // Whether noise moves it by more than a rounding.
  bool IsUnsteady(int64_t i) const {
    return i < std::ssize(deviations_) && deviations_[i] > least_;
  }

  double At(int64_t i, double wanted) const {
    if (i >= std::ssize(deviations_))
      return least_ + (std::isinf(wanted) ? 0 : share_ * std::abs(wanted));
    const double own = deviations_[i];
    return least_ + kMargin * (one_node_ ? own + shared_ : std::max(own, shared_));
  }

 private:
  double least_;
  double share_ = 0;
  std::span<const double> deviations_;
  bool one_node_ = true;
  double shared_ = 0;
};

std::optional<Fault> FindWorst(const TrialTensor& output, const TensorView& right,
                               const Allowance& allowance, bool inputs_have_nan) {
  const Elements actual = Elements(output.value).Stored();
  const Elements expected = Elements(right).Stored();
  Fault fault = {.tensor = output.source};
  double worst = 0;
  for (int64_t i = 0; i < actual.size(); ++i) {
    const double got = actual.Get(i);
    const double wanted = expected.Get(i);
    const double error = Distance(got, wanted);
    const bool old_nan_spread = std::isnan(got) && inputs_have_nan && allowance.IsUnsteady(i);
    if (error <= allowance.At(i, wanted) || std::isnan(wanted) || old_nan_spread) continue;
    ++fault.wrong_numbers;
    if (error <= worst) continue;
    worst = error;
    fault.index = i;
    fault.actual = got;
    fault.expected = wanted;
    fault.tolerance = allowance.At(i, wanted);
  }
  return fault.wrong_numbers > 0 ? std::optional(fault) : std::nullopt;
}

}  // namespace

double Referee::LeastTolerance(TensorId id) const {
  const TensorView& tensor = recording_.tensors()[id];
  const Elements elements(tensor);
  const bool half = precision_ == Precision::kFloat16 || tensor.type() == DataType::kFloat16;
  const double share = tensor.type() == DataType::kBfloat16 ? 0x1p-6 : half ? 0x1p-8 : 0x1p-15;
  // A table for 16 bits is interpolated, which costs a few steps.
  if (elements.quantized()) return 1 + std::floor(std::max(share, 0x1p-12) * PeakOf(tensor));
  if (elements.integral()) return 0;
  const double flushed_to_zero = half ? 0x1p-14 : kFlushedFloat;
  return share * PeakOf(tensor) + flushed_to_zero;
}

Result<std::optional<Fault>> Referee::Judge(const NodeList& nodes,
                                            std::span<const TrialTensor> inputs,
                                            std::span<const TrialTensor> outputs) const {
  const TensorTable& right = recording_.tensors();
  for (const auto& [source, value] : inputs) {
    if (SameElements(value, right[source])) continue;
    return Fault{.event =
                     Text("it overwrote its input, ", DescribeTensor(recording_.graph(), source))};
  }

  // It costs several runs, so it is measured only as far as it takes to explain an error.
  std::optional<Sensitivity> sensitivity;
  for (const TrialTensor& output : outputs) {
    const TensorView& wanted = right[output.source];
    if (SameElements(output.value, wanted)) continue;
    if (output.value.shape != wanted.shape) {
      return Fault{output.source,
                   Text("its output is ", output.value.shape, ", not ", wanted.shape)};
    }
    if (Elements(wanted).size() == 0) return Fault{output.source, "its output differs"};

    const bool inputs_have_nan = std::ranges::any_of(inputs, HasNan, &TrialTensor::value);
    const bool is_one_rounding =
        nodes.size() == 1 && precision_ == Precision::kFloat32 &&
        wanted.type() == DataType::kFloat32 && !inputs_have_nan &&
        std::ranges::count(kOneRoundingOps, recording_.graph().nodes[nodes.front()].op) > 0;
    if (is_one_rounding) {
      const Allowance allowance(kFlushedFloat, kShareOfOneRounding);
      if (auto fault = FindWorst(output, wanted, allowance, false)) return fault;
      continue;
    }
    const double least = LeastTolerance(output.source);
    std::optional<Fault> fault = FindWorst(output, wanted, Allowance(least), inputs_have_nan);
    if (fault && !sensitivity) {
      BATON_ASSIGN_OR_RETURN(sensitivity,
                             Sensitivity::Create(recording_, nodes, precision_, threads_));
    }
    while (fault) {
      const Allowance allowance(least, sensitivity->deviations(output.source), nodes.size() == 1);
      fault = FindWorst(output, wanted, allowance, inputs_have_nan);
      if (fault && sensitivity->runs() == Sensitivity::kMaxRuns) return fault;
      if (fault) sensitivity->AddRun();
    }
  }
  return std::optional<Fault>();
}

}  // namespace baton
