// Arithmetic and logic on tensors that are broadcast to each other.

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>

#include "base/errors.h"
#include "graph/ops/elementwise.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/families.h"
#include "kernels/reference/walk.h"

namespace baton::reference {
namespace {

// Calls visit(a, b, y) with the index in each tensor.
template <typename Visit>
void ForEachPair(const Operands& node, Visit visit) {
  BroadcastWalk(node.input(0).shape, node.input(1).shape, node.output().shape)
      .Merged()
      .ForEach([&](auto at) { visit(at[0], at[1], at[2]); });
}

// One sum, product or quotient of floats that is rounded from a double is that of float32 itself.
Status CombineReals(const Operands& node, double (*function)(double, double)) {
  const RealReader a(node.input(0));
  const RealReader b(node.input(1));
  const RealWriter y(node.output(), node.attributes<ArithmeticAttributes>().activation);
  ForEachPair(node, [&](int64_t i, int64_t j, int64_t k) {
    y.SetDouble(k, function(a.Double(i), b.Double(j)));
  });
  return {};
}

template <typename Function>
Status CombineIntegers(const Operands& node, Function function) {
  const TensorView& y = node.output();
  const Clamp activation = node.attributes<ArithmeticAttributes>().activation;
  const auto min = Truncate<int64_t>(activation.min);
  const auto max = Truncate<int64_t>(activation.max);
  ForEachPair(node, [&](int64_t i, int64_t j, int64_t k) {
    StoreInteger(y, k, function(LoadInt64(node.input(0), i), LoadInt64(node.input(1), j)));
    // The activation sees the result as it wrapped.
    if (activation != Clamp()) StoreInteger(y, k, std::clamp(LoadInt64(y, k), min, max));
  });
  return {};
}

template <double (*kOfReals)(double, double)>
Status OfReals(const Operands& node) {
  return CombineReals(node, kOfReals);
}

template <int64_t (*kOfIntegers)(int64_t, int64_t)>
Status OfIntegers(const Operands& node) {
  return CombineIntegers(node, kOfIntegers);
}

template <double (*kOfReals)(double, double), int64_t (*kOfIntegers)(int64_t, int64_t)>
Status OfEither(const Operands& node) {
  return HasPlainIntegers(node) ? OfIntegers<kOfIntegers>(node) : OfReals<kOfReals>(node);
}

template <template <typename> class Function>
int64_t Wrapping(int64_t a, int64_t b) {
  return static_cast<int64_t>(Function<uint64_t>()(a, b));
}

double Add(double a, double b) { return a + b; }
double Subtract(double a, double b) { return a - b; }
double Multiply(double a, double b) { return a * b; }
double Prelu(double x, double slope) { return x < 0 ? x * slope : x; }
double Atan2(double y, double x) { return std::atan2(y, x); }

// As in TFLite, both give `b` if either is a NaN.
template <typename T>
T Maximum(T a, T b) {
  return a > b ? a : b;
}

template <typename T>
T Minimum(T a, T b) {
  return a < b ? a : b;
}

template <double (*kOfReals)(double, double), int64_t (*kOfSigned)(int64_t, int64_t),
          uint64_t (*kOfUnsigned)(uint64_t, uint64_t)>
Status Extreme(const Operands& node) {
  if (node.output().type() != DataType::kUint64) return OfEither<kOfReals, kOfSigned>(node);
  return CombineIntegers(
      node, [](int64_t a, int64_t b) { return static_cast<int64_t>(kOfUnsigned(a, b)); });
}

double SquaredDifference(double a, double b) {
  const auto difference = static_cast<float>(a - b);
  return difference * difference;
}

int64_t SquaredDifference(int64_t a, int64_t b) {
  const int64_t difference = Wrapping<std::minus>(a, b);
  return Wrapping<std::multiplies>(difference, difference);
}

// The least integer over -1 would trap.
int64_t Divide(int64_t a, int64_t b) { return b == -1 ? Wrapping<std::minus>(0, a) : a / b; }
int64_t Remainder(int64_t a, int64_t b) { return b == -1 ? 0 : a % b; }
double Divide(double a, double b) { return a / b; }
double Remainder(double a, double b) { return std::fmod(a, b); }

// It has the sign of `b`.
template <typename T>
T FloorMod(T a, T b) {
  const T rest = Remainder(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

double FloorDiv(double a, double b) { return std::floor(a / b); }
int64_t FloorDiv(int64_t a, int64_t b) {
  return Divide(a, b) - (FloorMod(a, b) != Remainder(a, b) ? 1 : 0);
}

double Power(double base, double exponent) { return std::pow(base, exponent); }
int64_t Power(int64_t base, int64_t exponent) {
  uint64_t power = 1;
  for (uint64_t square = base; exponent > 0; exponent /= 2, square *= square) {
    if (exponent % 2 != 0) power *= square;
  }
  return static_cast<int64_t>(power);
}

// The integers of the second input must be `allowed`.
Status CheckEach(const Operands& node, bool (*allowed)(int64_t), std::string_view rule) {
  const int64_t count = HasPlainIntegers(node) ? node.input(1).elements() : 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t value = LoadInt64(node.input(1), i);
    if (!allowed(value)) return InvalidArgument(rule, ": element ", i, " of input 1 is ", value);
  }
  return {};
}

template <double (*kOfReals)(double, double), int64_t (*kOfIntegers)(int64_t, int64_t)>
Status Division(const Operands& node) {
  const auto divides = [](int64_t divisor) { return divisor != 0; };
  BATON_RETURN_IF_ERROR(CheckEach(node, divides, "integer division by zero"));
  return OfEither<kOfReals, kOfIntegers>(node);
}

Status Pow(const Operands& node) {
  const auto is_natural = [](int64_t exponent) { return exponent >= 0; };
  BATON_RETURN_IF_ERROR(CheckEach(node, is_natural, "an integer's exponent must be 0 or more"));
  return OfEither<Power, Power>(node);
}

Status Mul(const Operands& node) {
  if (node.output().type() != DataType::kComplex64) {
    return OfEither<Multiply, Wrapping<std::multiplies>>(node);
  }
  using Complex = std::complex<float>;
  ForEachPair(node, [&](int64_t i, int64_t j, int64_t k) {
    node.output().as<Complex>()[k] =
        node.input(0).as<Complex>()[i] * node.input(1).as<Complex>()[j];
  });
  return {};
}

Status RightShift(const Operands& node) {
  const int64_t most = ElementBits(node.output().type()) - 1;
  return CombineIntegers(
      node, [most](int64_t x, int64_t bits) { return x >> std::clamp<int64_t>(bits, 0, most); });
}

int64_t ShiftLeft(int64_t x, int64_t bits) { return bits >= 0 && bits < 64 ? x << bits : 0; }

template <typename T>
void Accumulate(const Operands& node) {
  const std::span sums = node.output().values<T>();
  std::ranges::copy(node.input(0).values<T>(), sums.begin());
  for (int i = 1; i < node.input_count(); ++i) {
    std::ranges::transform(sums, node.input(i).values<T>(), sums.begin(), std::plus<T>());
  }
}

Status AddN(const Operands& node) {
  if (node.output().type() == DataType::kFloat32) Accumulate<float>(node);
  if (node.output().type() == DataType::kInt32) Accumulate<uint32_t>(node);
  if (node.output().type() == DataType::kInt64) Accumulate<uint64_t>(node);
  return {};
}

constexpr Kernel kBinaryKernels[] = {
    {Op::kAdd, OfEither<Add, Wrapping<std::plus>>},
    {Op::kAddN, AddN},
    {Op::kAtan2, OfReals<Atan2>},
    {Op::kBitwiseXor, OfIntegers<Wrapping<std::bit_xor>>},
    {Op::kDiv, Division<Divide, Divide>},
    {Op::kFloorDiv, Division<FloorDiv, FloorDiv>},
    {Op::kFloorMod, Division<FloorMod, FloorMod>},
    {Op::kLogicalAnd, OfIntegers<Wrapping<std::bit_and>>},
    {Op::kLogicalOr, OfIntegers<Wrapping<std::bit_or>>},
    {Op::kMaximum, Extreme<Maximum, Maximum, Maximum>},
    {Op::kMinimum, Extreme<Minimum, Minimum, Minimum>},
    {Op::kMul, Mul},
    {Op::kPow, Pow},
    {Op::kPrelu, OfReals<Prelu>},
    {Op::kRightShift, RightShift},
    {Op::kSquaredDifference, OfEither<SquaredDifference, SquaredDifference>},
    {Op::kStablehloAnd, OfIntegers<Wrapping<std::bit_and>>},
    {Op::kStablehloShiftLeft, OfIntegers<ShiftLeft>},
    {Op::kSub, OfEither<Subtract, Wrapping<std::minus>>},
};

}  // namespace

std::span<const Kernel> BinaryKernels() { return kBinaryKernels; }

}  // namespace baton::reference
