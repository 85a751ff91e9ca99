// Operators on each element or along an axis, and random numbers.

#include <cstdint>

#include "export/rules/families.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/normalization.h"
#include "graph/ops/random.h"
#include "graph/ops/reduction.h"

namespace baton::tflite {
namespace {

void Arithmetic(Draft& draft) {
  SetActivation(draft, draft.attributes<ArithmeticAttributes>().activation);
}

void AddOrSub(Draft& draft) {
  Arithmetic(draft);
  draft.Set("pot_scale_int16", false);  // The general kernel takes powers of two as well.
}

void Bucketize(Draft& draft) {
  draft.SetList("boundaries", draft.attributes<BucketizeAttributes>().boundaries);
}

void FakeQuant(Draft& draft) {
  const auto& range = draft.attributes<FakeQuantAttributes>();
  draft.Set("min", range.min);
  draft.Set("max", range.max);
  draft.Set("num_bits", range.bits);
  draft.Set("narrow_range", range.narrow_range);
}

void Gelu(Draft& draft) {
  draft.Set("approximate", draft.attributes<GeluAttributes>().approximate);
}

void LeakyRelu(Draft& draft) { draft.Set("alpha", draft.attributes<LeakyReluAttributes>().alpha); }

void Reduce(Draft& draft) {
  draft.Set("keep_dims", draft.attributes<ReduceAttributes>().keep_dims);
}

void Softmax(Draft& draft) { draft.Set("beta", draft.attributes<SoftmaxAttributes>().beta); }

void ArgExtreme(Draft& draft) { SetIndexType(draft, "output_type"); }

void Unique(Draft& draft) { SetIndexType(draft, "idx_out_type", 1); }

void Cumsum(Draft& draft) {
  const auto& sums = draft.attributes<CumsumAttributes>();
  draft.Set("exclusive", sums.exclusive);
  draft.Set("reverse", sums.reverse);
}

void LocalResponse(Draft& draft) {
  const auto& response = draft.attributes<LocalResponseAttributes>();
  draft.Set("radius", response.radius);
  draft.Set("bias", response.bias);
  draft.Set("alpha", response.alpha);
  draft.Set("beta", response.beta);
}

// TFLite counts the draws itself, and keeps 32 bits of a seed.
void Random(Draft& draft) {
  const auto& seeds = draft.attributes<RandomAttributes>();
  draft.op().inputs.pop_back();
  draft.Set("seed", static_cast<int32_t>(seeds.key));
  draft.Set("seed2", static_cast<int32_t>(seeds.stream));
}

void BitGenerator(Draft& draft) {
  const bool threefry = draft.attributes<BitGeneratorAttributes>().threefry;
  draft.Set("algorithm", threefry ? "THREEFRY" : "PHILOX");
}

constexpr Rule kArithmeticRules[] = {
    {Op::kAdd, "AddOptions", AddOrSub},
    {Op::kArgMax, "ArgMaxOptions", ArgExtreme},
    {Op::kArgMin, "ArgMinOptions", ArgExtreme},
    {Op::kBucketize, "BucketizeOptions", Bucketize},
    {Op::kCumsum, "CumsumOptions", Cumsum},
    {Op::kDiv, "DivOptions", Arithmetic},
    {Op::kFakeQuant, "FakeQuantOptions", FakeQuant},
    {Op::kGelu, "GeluOptions", Gelu},
    {Op::kL2Normalization, "L2NormOptions", NoActivation},
    {Op::kLeakyRelu, "LeakyReluOptions", LeakyRelu},
    {Op::kLocalResponseNormalization, "LocalResponseNormalizationOptions", LocalResponse},
    {Op::kMean, "ReducerOptions", Reduce},
    {Op::kMul, "MulOptions", Arithmetic},
    {Op::kMultinomial, "RandomOptions", Random},
    {Op::kRandomStandardNormal, "RandomOptions", Random},
    {Op::kRandomUniform, "RandomOptions", Random},
    {Op::kReduceAll, "ReducerOptions", Reduce},
    {Op::kReduceAny, "ReducerOptions", Reduce},
    {Op::kReduceMax, "ReducerOptions", Reduce},
    {Op::kReduceMin, "ReducerOptions", Reduce},
    {Op::kReduceProd, "ReducerOptions", Reduce},
    {Op::kSoftmax, "SoftmaxOptions", Softmax},
    {Op::kStablehloRngBitGenerator, "StablehloRngBitGeneratorOptions", BitGenerator},
    {Op::kSub, "SubOptions", AddOrSub},
    {Op::kSum, "ReducerOptions", Reduce},
    {Op::kUnique, "UniqueOptions", Unique},
};

}  // namespace

std::span<const Rule> ArithmeticRules() { return kArithmeticRules; }

}  // namespace baton::tflite
