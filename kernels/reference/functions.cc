#include "kernels/reference/functions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace baton::reference {
namespace {

// e^r - 1 for |r| <= ln(2) / 2, where eleven terms of the series are exact to 1e-14.
double ExpSeries(double r) {
  double series = 1;
  for (int n = 11; n > 1; --n) series = 1 + series * r * (1.0 / n);
  return series * r;
}

// Below this size erf has a quick series, and from there on erfc has a quick fraction.
constexpr double kErfSeriesReach = 2;

double Bell(double x) { return Exp(-x * x) * std::numbers::inv_sqrtpi; }

// erf(x) = 2 bell(x) (x + 2 x^3 / 3 + 4 x^5 / 15 + ...)
double ErfSeries(double x) {
  double series = 1;
  for (int n = 61; n > 1; n -= 2) series = 1 + series * (2 * x * x / n);
  return 2 * Bell(x) * x * series;
}

}  // namespace

// e^x = 2^k e^r.
double Exp(double x) {
  if (std::isnan(x)) return x;
  const double bounded = std::clamp(x, -800.0, 800.0);
  const double k = std::rint(bounded * std::numbers::log2e);
  return std::ldexp(1 + ExpSeries(bounded - k * std::numbers::ln2), static_cast<int>(k));
}

double Expm1(double x) { return std::abs(x) < std::numbers::ln2 / 2 ? ExpSeries(x) : Exp(x) - 1; }

// x = 2^k m with m near 1, and ln(m) = 2 (s + s^3 / 3 + ...) with s = (m - 1) / (m + 1).
double Log(double x) {
  if (x == 0) return -HUGE_VAL;
  if (x < 0) return std::numeric_limits<double>::quiet_NaN();
  if (!std::isfinite(x)) return x;
  int k = 0;
  double m = std::frexp(x, &k);
  if (m < std::numbers::sqrt2 / 2) {
    m *= 2;
    --k;
  }
  const double s = (m - 1) / (m + 1);
  double series = 0;
  for (int n = 19; n > 0; n -= 2) series = series * s * s + 1.0 / n;
  return k * std::numbers::ln2 + 2 * s * series;
}

double Tanh(double x) {
  const double power = Expm1(-2 * std::abs(x));
  return std::copysign(power / (power + 2), x);
}

double Erf(double x) {
  return std::abs(x) < kErfSeriesReach ? ErfSeries(x) : std::copysign(1 - Erfc(std::abs(x)), x);
}

double Erfc(double x) {
  if (x < 0) return 2 - Erfc(-x);
  if (x < kErfSeriesReach) return 1 - ErfSeries(x);
  // Laplace's continued fraction.
  double fraction = x;
  for (int n = 40; n > 0; --n) fraction = x + 0.5 * n / fraction;
  return Bell(x) / fraction;
}

}  // namespace baton::reference
