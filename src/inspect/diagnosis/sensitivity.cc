#include "inspect/diagnosis/sensitivity.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <utility>

#include "base/errors.h"
#include "inspect/elements.h"

namespace baton {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Relative to each element. A float32 sum gathers the error of many roundings, so this is 64 of
// them. Under float16 sums stay in float32, and only operands are rounded, so this is two.
double RelativeNoise(Precision precision) {
  return precision == Precision::kFloat16 ? 0x1p-10 : 0x1p-18;
}

// A hybrid operator rounds its float input to 8 bits, or on some backends does not.
bool RoundsItsInput(const Node& node, const TensorTable& tensors) {
  return std::ranges::any_of(node.inputs, [&](TensorId id) {
    return id != kNoTensor && !tensors[id].quantization().empty();
  });
}

class Noise final : public StepObserver {
 public:
  Noise(int run, Precision precision)
      : random_(run / 2 + 1), sign_(run % 2 == 0 ? 1 : -1), relative_(RelativeNoise(precision)) {}

  void BeforeStep(const Subgraph& subgraph, const Step& step) override {
    const std::vector<TensorId>& given = subgraph.graph().inputs;
    for (TensorId id : step.info().inputs) {
      const TensorView& tensor = subgraph.tensors()[id];
      if (tensor.is_known() || tensor.storage == Storage::kVariable) continue;
      const Elements elements(tensor);
      if (!elements.integral()) {
        const bool hybrid = RoundsItsInput(*step.info().principal, subgraph.tensors());
        ShakeReals(elements, PeakOf(tensor), hybrid ? 1.0 / 127 : 0);
      } else if (elements.quantized() && !std::ranges::binary_search(given, id)) {
        ShakeSteps(elements.Stored());
      }
    }
  }

 private:
  // From -1 to 1.
  double Draw() {
    return sign_ * (2.0 * static_cast<double>(random_()) / std::minstd_rand::max() - 1);
  }

  // Backends may differ in whether a NaN spreads, so what it touches has to show as unsteady.
  void ShakeReals(const Elements& reals, double peak, double share_of_peak) {
    for (int64_t i = 0; i < reals.size(); ++i) {
      const double x = reals.Get(i);
      if (std::isinf(x)) continue;
      reals.Set(i, std::isnan(x) ? sign_ * (peak + 1)
                                 : x + Draw() * (relative_ * std::abs(x) + share_of_peak * peak));
    }
  }

  // Another valid rounding moves some results by one step.
  void ShakeSteps(const Elements& stored) {
    for (int64_t i = 0; i < stored.size(); ++i) {
      if (const double draw = Draw(); std::abs(draw) > 0.75) {
        stored.Set(i, stored.Get(i) + std::copysign(1, draw));
      }
    }
  }

  std::minstd_rand random_;
  double sign_;
  double relative_;
};

}  // namespace

double Distance(double a, double b) {
  if (a == b || (std::isnan(a) && std::isnan(b))) return 0;
  return std::isnan(a) || std::isnan(b) ? kInfinity : std::abs(a - b);
}

double PeakOf(const TensorView& tensor) {
  const Elements stored = Elements(tensor).Stored();
  const double zero = tensor.quantization().zero_point();
  double peak = 0;
  for (int64_t i = 0; i < stored.size(); ++i) {
    if (const double x = stored.Get(i); std::isfinite(x)) peak = std::max(peak, std::abs(x - zero));
  }
  return peak;
}

Sensitivity::Sensitivity(Trial trial, Precision precision)
    : trial_(std::move(trial)), precision_(precision) {
  for (const auto& [source, value] : trial_.outputs(0)) {
    const Elements stored = Elements(value).Stored();
    std::vector<double>& quiet = quiet_[source];
    for (int64_t i = 0; i < stored.size(); ++i) quiet.push_back(stored.Get(i));
    deviations_[source].resize(quiet.size());
  }
}

Result<Sensitivity> Sensitivity::Create(const Recording& recording, const NodeList& nodes,
                                        Precision precision, int threads) {
  BATON_ASSIGN_OR_RETURN(
      Trial trial,
      Trial::Create(recording, {&nodes, 1}, {CpuDelegate(), threads, /*node_by_node=*/true}));
  BATON_RETURN_IF_ERROR(trial.Run());
  return Sensitivity(std::move(trial), precision);
}

void Sensitivity::AddRun() {
  Noise noise(runs_++, precision_);
  // Noise can push an index out of range, or change a shape. Such a run says nothing.
  if (!trial_.Run(&noise).ok()) return;
  for (const auto& [source, value] : trial_.outputs(0)) {
    const Elements stored = Elements(value).Stored();
    const std::vector<double>& quiet = quiet_.at(source);
    std::vector<double>& deviations = deviations_.at(source);
    for (int64_t i = 0; stored.size() == std::ssize(quiet) && i < stored.size(); ++i) {
      deviations[i] = std::max(deviations[i], Distance(stored.Get(i), quiet[i]));
    }
  }
}

}  // namespace baton
