// Finds the operators that exporters spell out as formulas. Each match is of float32 nodes that
// feed each other directly, so none spans a quantize.

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <vector>

#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/normalization.h"
#include "graph/ops/reduction.h"
#include "passes/passes.h"
#include "passes/rewrite.h"

namespace baton {
namespace {

using ir::Value;

// No formula here is nested more deeply, and a graph may be.
constexpr int kMaxDepth = 6;

// Whether `y` is the plain result of `op`.
bool Is(Op op, const Value& y) {
  return y && y.type() == DataType::kFloat32 && y.made_by(op) &&
         ActivationOf(*y.producer()).value_or(Clamp()) == Clamp();
}

// `y` as op(x, number) or op(number, x).
struct WithNumber {
  Value x;
  double number;
};

std::optional<WithNumber> Match(Op op, const Value& y) {
  for (int side = 0; side < 2 && Is(op, y); ++side) {
    if (const auto number = y.operand(side).Scalar())
      return WithNumber{y.operand(1 - side), *number};
  }
  return {};
}

// Activations.

// The coefficients of 1, x, x^2 and x^3.
using Cubic = std::array<double, 4>;

std::optional<Cubic> Times(const std::optional<Cubic>& a, const std::optional<Cubic>& b) {
  if (!a || !b) return {};
  Cubic product = {};
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      const double term = (*a)[i] * (*b)[j];
      if (i + j > 3 && term != 0) return {};
      product[std::min(i + j, 3)] += term;
    }
  }
  return product;
}

std::optional<Cubic> AsCubic(const Value& y, const Value& x, int depth = kMaxDepth) {
  if (y == x) return Cubic{0, 1};
  if (const std::optional<double> number = y.Scalar()) return Cubic{*number};
  if (depth == 0 || y.producer() == nullptr || !Is(y.producer()->op, y)) return {};
  const auto of = [&](int i) { return AsCubic(y.operand(i), x, depth - 1); };
  if (Is(Op::kMul, y)) return Times(of(0), of(1));
  if (Is(Op::kSquare, y)) return Times(of(0), of(0));
  if (Is(Op::kPow, y) && y.operand(1).Scalar() == 3) return Times(of(0), Times(of(0), of(0)));
  if (Is(Op::kDiv, y) && y.operand(1).Scalar())
    return Times(of(0), Cubic{1 / *y.operand(1).Scalar()});
  if (!Is(Op::kAdd, y)) return {};
  std::optional<Cubic> sum = of(0);
  const std::optional<Cubic> other = of(1);
  if (!sum || !other) return {};
  for (int i = 0; i < 4; ++i) (*sum)[i] += (*other)[i];
  return sum;
}

// Exporters write these constants with as few as five digits.
bool Near(double a, double b) { return std::abs(a - b) <= 2e-5 * std::abs(b); }

struct Product {
  double coefficient = 1;
  std::vector<Value> factors = {};

  void Include(const Value& y, int depth = 3) {
    if (const std::optional<double> number = y.Scalar()) {
      coefficient *= *number;
    } else if (depth > 0 && Is(Op::kMul, y)) {
      for (int i = 0; i < 2; ++i) Include(y.operand(i), depth - 1);
    } else if (depth > 0 && Is(Op::kDiv, y) && y.operand(1).Scalar()) {
      coefficient /= *y.operand(1).Scalar();
      Include(y.operand(0), depth - 1);
    } else {
      factors.push_back(y);
    }
  }
};

// op(x) = coefficient * x * (offset + curve(argument(x)))
struct GatedForm {
  Op op;
  bool approximate;
  double coefficient;
  double offset;
  Op curve;
  Cubic argument;
};

constexpr double kRootOfTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
constexpr GatedForm kGatedForms[] = {
    {Op::kGelu, false, 0.5, 1, Op::kErf, {0, 1 / std::numbers::sqrt2}},
    {Op::kGelu, true, 0.5, 1, Op::kTanh, {0, kRootOfTwoOverPi, 0, 0.044715 * kRootOfTwoOverPi}},
    {Op::kHardSwish, false, 1.0 / 6, 0, Op::kRelu6, {3, 1}},
    {Op::kHardSwish, false, 1, 0, Op::kRelu0To1, {0.5, 1.0 / 6}},
};

Value RecognizeActivation(const Value& y) {
  Product product;
  product.Include(y);
  for (int side = 0; side < 2 && product.factors.size() == 2; ++side) {
    const Value& x = product.factors[side];
    const Value& gate = product.factors[1 - side];
    const WithNumber shifted = Match(Op::kAdd, gate).value_or(WithNumber{gate, 0});
    for (const GatedForm& form : kGatedForms) {
      if (!Is(form.curve, shifted.x) || shifted.number != form.offset ||
          !Near(product.coefficient, form.coefficient) || !x.outline() || x.rank() != y.rank()) {
        continue;
      }
      const std::optional<Cubic> argument = AsCubic(shifted.x.operand(0), x);
      if (!argument || !std::ranges::equal(*argument, form.argument, Near)) continue;
      return Apply(form.op, x,
                   form.op == Op::kGelu ? GeluAttributes{form.approximate} : Attributes());
    }
  }
  return {};
}

// Normalizations.

// Exporters may compute a difference twice.
bool Same(const Value& a, const Value& b) {
  return a == b || (Is(Op::kSub, a) && Is(Op::kSub, b) && OperandsOf(a) == OperandsOf(b));
}

bool IsSquareOf(const Value& y, const Value& x) {
  const bool squares = Is(Op::kSquare, y) || (Is(Op::kMul, y) && y.operand(0) == y.operand(1)) ||
                       (Is(Op::kPow, y) && y.operand(1).Scalar() == 2);
  if (!squares) return false;
  const Value base = y.operand(0);
  return Same(base, x) || (Is(Op::kAbs, base) && Same(base.operand(0), x));
}

// The axes that `y` is reduced along by `op`, and keeps, in ascending order.
std::optional<Shape> AxesReducedBy(Op op, const Value& y) {
  if (!Is(op, y) || !y.producer()->attributes<ReduceAttributes>().keep_dims || !y.outline())
    return {};
  const std::vector<int64_t> listed = y.operand(1).Integers().value_or(std::vector<int64_t>());
  Shape axes;
  for (int axis = 0; axis < y.rank(); ++axis) {
    if (std::ranges::any_of(listed, [&](int64_t one) { return y.Axis(one) == axis; })) {
      axes.push_back(axis);
    }
  }
  return axes.rank() > 0 ? std::optional(axes) : std::nullopt;
}

// An operator that works along the last axis, applied along others.
struct Norm {
  Op op;
  Value x;
  Shape axes;
  Attributes attributes;

  Value Emit() const {
    if (axes.rank() == 1)
      return MoveAxis(Apply(op, MoveAxis(x, axes[0], -1), attributes), -1, axes[0]);
    Shape order;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (std::ranges::count(axes, axis) == 0) order.push_back(axis);
    }
    const int kept = order.rank();
    for (int64_t axis : axes) order.push_back(axis);
    const Value moved = Transpose(x, order);
    const Value rows = Reshape(moved, {Dims(moved, 0, kept), -1});
    return Transpose(ReshapeLike(Apply(op, rows, attributes), moved), ir::Inverse(order));
  }
};

// x / max(sqrt(radicand), least)
std::optional<Norm> RecognizeNorm(const Value& x, const Value& radicand, double least) {
  const WithNumber bounded = Match(Op::kMaximum, radicand).value_or(WithNumber{radicand, 0});
  if (const std::optional<Shape> axes = AxesReducedBy(Op::kSum, bounded.x)) {
    if (!IsSquareOf(bounded.x.operand(0), x) || !(bounded.number >= 0)) return {};
    const auto least_norm = static_cast<float>(std::max(least, std::sqrt(bounded.number)));
    return Norm{Op::kL2Normalization, x, *axes, L2NormAttributes{least_norm}};
  }
  const std::optional<WithNumber> shifted = Match(Op::kAdd, radicand);
  if (!shifted || least != 0 || !(shifted->number >= 0)) return {};
  const std::optional<Shape> axes = AxesReducedBy(Op::kMean, shifted->x);
  if (!axes || !IsSquareOf(shifted->x.operand(0), x)) return {};
  const bool centred = Is(Op::kSub, x) && AxesReducedBy(Op::kMean, x.operand(1)) == axes &&
                       x.operand(1).operand(0) == x.operand(0);
  return Norm{Op::kLayerNorm, centred ? x.operand(0) : x, *axes,
              LayerNormAttributes{static_cast<float>(shifted->number), centred}};
}

std::optional<Norm> RecognizeQuotient(const Value& x, Value divisor) {
  if (Is(Op::kBroadcastTo, divisor)) divisor = divisor.operand(0);
  const WithNumber bounded = Match(Op::kMaximum, divisor).value_or(WithNumber{divisor, 0});
  if (!Is(Op::kSqrt, bounded.x) || !(bounded.number >= 0)) return {};
  return RecognizeNorm(x, bounded.x.operand(0), bounded.number);
}

std::optional<Norm> RecognizeNormalization(const Value& y) {
  if (Is(Op::kDiv, y)) return RecognizeQuotient(y.operand(0), y.operand(1));
  for (int side = 0; side < 2; ++side) {
    const Value x = y.operand(side);
    const Value factor = y.operand(1 - side);
    const bool inverts =
        Is(Op::kReciprocal, factor) || (Is(Op::kDiv, factor) && factor.operand(0).Scalar() == 1);
    std::optional<Norm> norm;
    if (inverts) norm = RecognizeQuotient(x, OperandsOf(factor).back());
    if (Is(Op::kRsqrt, factor)) norm = RecognizeNorm(x, factor.operand(0), 0);
    if (norm) return norm;
  }
  return {};
}

template <int kMostAxes>
Value RecognizeFormula(const Value& y, Rewriter& /*rewriter*/) {
  if ((!Is(Op::kMul, y) && !Is(Op::kDiv, y)) || !y.outline()) return {};
  if (const Value activation = RecognizeActivation(y)) return activation;
  const std::optional<Norm> found = RecognizeNormalization(y);
  if (!found || found->axes.rank() > kMostAxes) return {};
  const Value norm = found->Emit();
  // A constant with axes, or a broadcast divisor, may have made the formula's result larger.
  if (!norm.outline() || norm.rank() != y.rank()) return {};
  for (int axis = 0; axis < y.rank(); ++axis) {
    if (norm.size(axis) == 1 && y.size(axis) != 1) return {};
  }
  return norm;
}

}  // namespace

Status RecognizeFormulas(Graph& graph) { return Rewriter::Apply(RecognizeFormula<1>, graph); }

Status RecognizeWideFormulas(Graph& graph) {
  return Rewriter::Apply(RecognizeFormula<kMaxRank>, graph);
}

}  // namespace baton
