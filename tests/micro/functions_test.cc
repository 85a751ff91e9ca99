// The functions of one float, against the standard library's in double precision.

#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "tests/micro/scalar.h"
#include "tests/support/kernel_set_test.h"

namespace baton::test {
namespace {

using micro::VectorKernels;
using Limits = std::numeric_limits<float>;

// The edges, floats of every exponent, and many where functions bend.
std::vector<float> Arguments(Random& random) {
  std::vector<float> x(3000 + random.Int(1, 16));
  random.Fill(x, random.Pick({1.0F, 8.0F, 100.0F}));
  for (int i = 0; i < 1000; ++i) {
    x.push_back(std::bit_cast<float>(random.Int(0x00800000, 0x7f7fffff)));
  }
  for (float edge : {0.0F, 88.7F, 88.8F, Limits::min(), Limits::max(), kInfinity, kNan}) {
    x.push_back(edge);
  }
  for (int k = 1; k < 100'000; k += 1 + k / 4) {
    x.push_back(static_cast<float>(k * std::numbers::pi / 2));
  }
  for (size_t i = x.size(); i > 3000; --i) x.push_back(-x[i - 1]);
  return x;
}

class Functions : public KernelSetTest {
 protected:
  // Errors are relative. `condition` is how much the function itself magnifies one in its argument.
  static void Check(
      micro::Kernel<micro::UnaryArgs> VectorKernels::* kernel, double (*exact)(double),
      double (*condition)(double) = [](double) { return 1.0; }) {
    ForEachSeed(6, [&](Random& random) {
      const std::vector<float> x = Arguments(random);
      const Guarded<float> y(std::ssize(x), [&](int64_t i) { return x[i]; });
      (set().vector.*
       kernel)({y.data(), {}, std::ssize(x), y.data(), {1, {-kInfinity, kInfinity}, 0}, 0.25F});
      for (int i = 0; i < std::ssize(x); ++i) {
        const double wanted = exact(x[i]);
        if (y[i] == static_cast<float>(wanted) || (std::isnan(y[i]) && std::isnan(wanted)))
          continue;
        // Results near the denormals may be flushed.
        ASSERT_TRUE(std::isfinite(wanted)) << y[i] << " of " << x[i];
        ASSERT_NEAR(y[i], wanted, 1e-6 * condition(x[i]) * std::abs(wanted) + 16 * Limits::min())
            << "of " << x[i];
      }
    });
  }

  static double Gated(double x, double gate) { return gate == 0 ? 0 : x * gate; }
};
BATON_ON_EACH_KERNEL_SET(Functions);

TEST_P(Functions, Algebraic) {
  Check(&VectorKernels::abs, [](double x) { return std::abs(x); });
  Check(&VectorKernels::negate, [](double x) { return -x; });
  Check(&VectorKernels::square, [](double x) { return x * x; });
  Check(&VectorKernels::cube, [](double x) { return x * x * x; });
  Check(&VectorKernels::half_power, [](double x) { return std::pow(x, 0.5); });
  Check(&VectorKernels::reciprocal, [](double x) { return 1 / x; });
  Check(&VectorKernels::sqrt, [](double x) { return std::sqrt(x); });
  Check(&VectorKernels::rsqrt, [](double x) { return 1 / std::sqrt(x); });
  Check(&VectorKernels::leaky_relu, [](double x) { return x < 0 ? x / 4 : x; });
  Check(&VectorKernels::hard_swish, [](double x) {
    return x >= 3 ? x : x <= -3 ? 0 : x * (x + 3) / 6;
  });
}

TEST_P(Functions, Exponential) {
  Check(&VectorKernels::exp, [](double x) { return std::exp(x); });
  Check(&VectorKernels::log, [](double x) { return std::log(x); });
  Check(&VectorKernels::elu, [](double x) { return x < 0 ? std::expm1(x) : x; });
  Check(&VectorKernels::erf, [](double x) { return std::erf(x); });
  Check(&VectorKernels::tanh, [](double x) { return std::tanh(x); });
}

TEST_P(Functions, Periodic) {
  Check(&VectorKernels::sin, [](double x) { return std::sin(x); });
  Check(&VectorKernels::cos, [](double x) { return std::cos(x); });
}

TEST_P(Functions, Gelu) {
  // Far below 0 both are exponentials of a large number, whose own rounding then counts.
  const auto condition = [](double x) { return x < -2 ? x * x / 4 : 1; };
  Check(
      &VectorKernels::gelu,
      [](double x) { return Gated(x, std::erfc(-x / std::numbers::sqrt2) / 2); }, condition);
  Check(
      &VectorKernels::tanh_gelu,
      [](double x) {
        const double u = std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x);
        return Gated(x, 1 / (1 + std::exp(-2 * u)));
      },
      condition);
}

}  // namespace
}  // namespace baton::test
