// Functions of each element.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "graph/ops/elementwise.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/families.h"
#include "kernels/reference/functions.h"

namespace baton::reference {
namespace {

template <typename Function>
Status MapReals(const Operands& node, Function function) {
  const RealReader x(node.input(0));
  const RealWriter y(node.output());
  const int64_t count = node.output().elements();
  for (int64_t i = 0; i < count; ++i) y.SetDouble(i, function(x.Double(i)));
  return {};
}

// Without a function of integers, those count as real numbers.
Status Map(const Operands& node, double (*of_real)(double), int64_t (*of_integer)(int64_t)) {
  if (of_integer == nullptr || !HasPlainIntegers(node)) return MapReals(node, of_real);
  const int64_t count = node.output().elements();
  for (int64_t i = 0; i < count; ++i) {
    StoreInteger(node.output(), i, of_integer(LoadInt64(node.input(0), i)));
  }
  return {};
}

template <double (*kOfReal)(double), int64_t (*kOfInteger)(int64_t) = nullptr>
Status Unary(const Operands& node) {
  return Map(node, kOfReal, kOfInteger);
}

double Neg(double x) { return -x; }
int64_t Neg(int64_t x) { return static_cast<int64_t>(-static_cast<uint64_t>(x)); }
double Abs(double x) { return std::abs(x); }
int64_t Abs(int64_t x) { return x < 0 ? Neg(x) : x; }
double Square(double x) { return x * x; }
int64_t Square(int64_t x) { return static_cast<int64_t>(static_cast<uint64_t>(x) * x); }
int64_t Not(int64_t x) { return x ^ 1; }

template <typename T>
T Sign(T x) {
  return x > 0 ? 1 : x < 0 ? -1 : 0;
}

template <typename T>
T Relu(T x) {
  return x < 0 ? 0 : x;
}

template <const Clamp& kBounds>
double Bound(double x) {
  return Clamped(static_cast<float>(x), kBounds);
}

double Ceil(double x) { return std::ceil(x); }
double Floor(double x) { return std::floor(x); }
double Round(double x) { return std::rint(x); }
double Reciprocal(double x) { return 1 / x; }
double Sqrt(double x) { return std::sqrt(x); }
double Rsqrt(double x) { return 1 / std::sqrt(x); }
double Sin(double x) { return std::sin(x); }
double Cos(double x) { return std::cos(x); }
double Elu(double x) { return x < 0 ? Expm1(x) : x; }

// A closed gate gives 0 even for minus infinity.
double Gated(double x, double gate) { return gate == 0 ? 0 : x * gate; }

double HardSwish(double x) { return Gated(x, std::clamp(x + 3, 0.0, 6.0) / 6); }
double ExactGelu(double x) { return Gated(x, Erfc(-x / std::numbers::sqrt2) / 2); }

// (1 + tanh(u)) / 2 is logistic(2u).
double TanhGelu(double x) {
  constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  return Gated(x, Logistic(2 * kRootOfTwoOverPi * (x + 0.044715 * x * x * x)));
}

Status Gelu(const Operands& node) {
  return MapReals(node, node.attributes<GeluAttributes>().approximate ? TanhGelu : ExactGelu);
}

Status LeakyRelu(const Operands& node) {
  const double alpha = node.attributes<LeakyReluAttributes>().alpha;
  return MapReals(node, [alpha](double x) { return x < 0 ? x * alpha : x; });
}

constexpr Kernel kUnaryKernels[] = {
    {Op::kAbs, Unary<Abs, Abs>},
    {Op::kCeil, Unary<Ceil>},
    {Op::kCos, Unary<Cos>},
    {Op::kElu, Unary<Elu>},
    {Op::kErf, Unary<Erf>},
    {Op::kExp, Unary<Exp>},
    {Op::kFloor, Unary<Floor>},
    {Op::kGelu, Gelu},
    {Op::kHardSwish, Unary<HardSwish>},
    {Op::kLeakyRelu, LeakyRelu},
    {Op::kLog, Unary<Log>},
    {Op::kLogicalNot, Unary<nullptr, Not>},
    {Op::kLogistic, Unary<Logistic>},
    {Op::kNeg, Unary<Neg, Neg>},
    {Op::kReciprocal, Unary<Reciprocal>},
    {Op::kRelu, Unary<Relu, Relu>},
    {Op::kRelu0To1, Unary<Bound<kRelu0To1Bounds>>},
    {Op::kRelu6, Unary<Bound<kRelu6Bounds>>},
    {Op::kReluN1To1, Unary<Bound<kReluN1To1Bounds>>},
    {Op::kRound, Unary<Round>},
    {Op::kRsqrt, Unary<Rsqrt>},
    {Op::kSign, Unary<Sign, Sign>},
    {Op::kSin, Unary<Sin>},
    {Op::kSqrt, Unary<Sqrt>},
    {Op::kSquare, Unary<Square, Square>},
    {Op::kTanh, Unary<Tanh>},
};

}  // namespace

std::span<const Kernel> UnaryKernels() { return kUnaryKernels; }

}  // namespace baton::reference
