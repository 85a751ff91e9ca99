#include "delegates/htp/compiler/islands/lookups.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>
#include <optional>
#include <vector>

#include "builder/arithmetic.h"
#include "builder/quantization.h"
#include "delegates/htp/compiler/islands/rewrites.h"
#include "graph/types.h"

namespace baton::htp {
namespace {

using ir::Value;

// Writes a formula again, on a constant that holds every value of its one tensor. The builder
// computes what follows from constants.
class Sampler {
 public:
  explicit Sampler(Rewriter& rewriter) : rewriter_(rewriter) {}

  const Value& source() const { return source_; }

  Value Sample(const Value& y) {
    if (!samples_.contains(y.id())) samples_[y.id()] = Compute(y);
    return samples_[y.id()];
  }

 private:
  Value Compute(const Value& y) {
    if (y.is_constant()) return y.outline()->elements() == 1 ? y : Value();
    if (y.producer() == nullptr) return {};
    const Node& node = *y.producer();
    if (node.op == Op::kDequantize) return EveryValueOf(y.operand(0));
    if (!ir::IsUnary(node.op) && !ir::IsBroadcasting(node.op) && node.op != Op::kSelect &&
        node.op != Op::kFakeQuant) {
      return {};
    }
    std::vector<Value> inputs = OperandsOf(y);
    for (Value& x : inputs) {
      x = Sample(x);
      if (!x) return {};
    }
    rewriter_.Absorb(y);
    return y.builder().Emit(node.op, inputs, node.options, ir::Encoding::Of(y));
  }

  Value EveryValueOf(const Value& stored) {
    const Quantization& table = stored.info().quantization;
    if ((source_ && source_ != stored) || !kQuantizedTypes.contains(stored.type()) ||
        table.per_channel()) {
      return {};
    }
    source_ = stored;
    const IntegerLimits limits = LimitsOf(stored.type());
    std::vector<int32_t> all(limits.max - limits.min + 1);
    std::iota(all.begin(), all.end(), limits.min);
    return Dequantize(Cast(stored.builder().Constant({std::ssize(all)}, all), stored.type()),
                      table);
  }

  Rewriter& rewriter_;
  Value source_;
  std::map<TensorId, Value> samples_;
};

}  // namespace

double PeakOf(const Value& real, Rewriter& rewriter) {
  const Value samples = real.is_constant() ? real : Sampler(rewriter).Sample(real);
  const std::optional<std::vector<double>> numbers = samples ? samples.Reals() : std::nullopt;
  if (!numbers) return INFINITY;
  double peak = 0;
  for (double number : *numbers) {
    peak = std::max(peak, std::isnan(number) ? INFINITY : std::abs(number));
  }
  return peak;
}

Value AsLookup(const Value& real, const ir::Encoding& encoding, Rewriter& rewriter) {
  Sampler sampler(rewriter);
  const Value samples = sampler.Sample(real);
  // A scalar with many axes makes the result's rank larger than its source's.
  if (!samples || !sampler.source() || sampler.source().outline() != real.outline()) return {};
  const std::optional<std::vector<int64_t>> outputs = Quantize(samples, encoding).Integers();
  if (!outputs) return {};
  ir::Builder& builder = real.builder();
  const Value result = builder.Emit(Op::kCustom, {sampler.source()},
                                    TableAttributes{{outputs->begin(), outputs->end()}}, encoding);
  builder.Assume(result, real.outline());
  return result;
}

}  // namespace baton::htp
