#include "delegates/htp/executor/kernels/elementwise.h"
#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/lanes.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool CheckBinary(const Command& command) {
  const auto parameters = command.parameters.as<BinaryParameters>();
  const View& output = command.output;
  for (int i = 0; i < 2; ++i) {
    const View& input = command.inputs[i];
    for (int axis = 0; axis < kRank; ++axis) {
      if (input.size[axis] != 1 && input.size[axis] != output.size[axis]) return false;
    }
    if (input.element != output.element || !Holds(input.element, parameters.zero_points[i]) ||
        !IsNormal(parameters.scales[i])) {
      return false;
    }
  }
  return Holds(output.element, parameters.rounding) && parameters.shift >= 0 &&
         parameters.shift < 32;
}

// The operands as runs that are as long as can be. Where an input is broadcast, its stride is 0.
struct LongRuns {
  explicit LongRuns(const Call& call)
      : output(call.output), inputs{call.inputs[0], call.inputs[1]} {
    for (int axis = kChannels - 1; axis >= 0 && Joins(axis); --axis) {
      JoinAxis(output, axis);
      for (Tile& input : inputs) JoinAxis(input, axis);
    }
    for (Tile& input : inputs) {
      for (int axis = 0; axis < kChannels; ++axis) {
        if (input.size[axis] == 1) input.stride[axis] = 0;
      }
    }
  }

  bool Joins(int axis) const {
    const auto abuts = [&](const Tile& tile) {
      return tile.channels() == output.channels() && tile.size[axis] == output.size[axis] &&
             tile.abuts(axis);
    };
    const auto follows = [&](const Tile& tile) {
      return abuts(tile) || (tile.channels() == 1 && tile.size[axis] == 1);
    };
    return output.size[axis] == 1 || (abuts(output) && follows(inputs[0]) && follows(inputs[1]));
  }

  Tile output;
  Tile inputs[2];
};

// function(a, b) takes steps and gives fine steps.
template <typename T, typename Function>
[[gnu::flatten, gnu::noinline]] void Combine(const Call& call, Function function) {
  const auto parameters = call.parameters.as<BinaryParameters>();
  const LongRuns runs(call);
  const Rounder rounder(parameters.rounding);
  const Ints a_zero = Splat(parameters.zero_points[0]);
  const Ints b_zero = Splat(parameters.zero_points[1]);
  const int32_t length = runs.output.channels();
  const bool a_varies = runs.inputs[0].channels() > 1;
  const bool b_varies = runs.inputs[1].channels() > 1;
  ForEachPixel(runs.output, [&](int32_t batch, int32_t y, int32_t x) {
    const T* a = runs.inputs[0].at<T>(batch, y, x);
    const T* b = runs.inputs[1].at<T>(batch, y, x);
    T* to = runs.output.at<T>(batch, y, x);
    const Ints a_first = Splat(*a);
    const auto combine_with = [&](auto b_at) {
      ForEachVector(length, [&](int32_t c, int count) {
        const Ints a_lanes = a_varies ? Load(a + c) : a_first;
        Store(to + c, rounder.Round(function(a_lanes - a_zero, b_at(c) - b_zero)), count);
      });
    };
    if (b_varies) return combine_with([b](int32_t c) { return Load(b + c); });
    // A loop of its own, so that what follows from `b` alone, as a reciprocal, is done once.
    combine_with([b_first = Splat(*b)](int32_t /*c*/) { return b_first; });
  });
}

Ints Magnitude(Ints x) { return Max(x, -x); }

auto ShortSum(const BinaryParameters& parameters) {
  return [a_weight = Wrapping(Splat(parameters.weights[0])),
          b_weight = Wrapping(Splat(parameters.weights[1])),
          shift = parameters.shift](Ints a, Ints b) {
    return Signed(Wrapping(a) * a_weight + Wrapping(b) * b_weight) >> shift;
  };
}

template <typename T>
auto Sum(const BinaryParameters& parameters) {
  return [a_weight = Splat(parameters.weights[0]), b_weight = Splat(parameters.weights[1]),
          scales = Scales(parameters.scales[0])](Ints a, Ints b) {
    constexpr int32_t kHeadroom = HeadroomOf(kElementOf<T>);
    return scales.Fine(MultiplyHigh(a << kHeadroom, a_weight) +
                       MultiplyHigh(b << kHeadroom, b_weight));
  };
}

template <typename T>
auto SquaredSum(const BinaryParameters& parameters) {
  return [sum = Sum<T>(parameters)](Ints a, Ints b) {
    const Ints root = sum(a, b);
    return MultiplyHigh(root, root) << (31 + kFineBits - 2 * kRootBits);
  };
}

template <typename T>
auto Product(Scale scale) {
  if constexpr (sizeof(T) == 1) {
    return [scales = Scales(scale)](Ints a, Ints b) { return scales.Fine(a * b); };
  } else {
    // Its magnitude may take all 32 bits. Either the scale drops the lowest of those, or a product
    // that large is beyond every element.
    const int32_t dropped = scale.shift < 0 ? 1 : 0;
    return [dropped, scales = Scales({scale.multiplier, scale.shift + dropped})](Ints a, Ints b) {
      const WrappingInts exact = Wrapping(Magnitude(a)) * Wrapping(Magnitude(b));
      const Ints fine = scales.Fine(Signed(Min(exact >> dropped, Wrapping(Splat(INT32_MAX)))));
      return (a ^ b) < 0 ? -fine : fine;
    };
  }
}

template <typename T>
auto Prelu(const BinaryParameters& parameters) {
  return [product = Product<T>(parameters.scales[0]), scales = Scales(parameters.scales[1])](
             Ints a, Ints b) { return a < 0 ? product(a, b) : scales.Fine(a); };
}

// scale * 2^kQuotientBits / divisors, for those from 1 to 65,535. No vector unit divides integers.
Scales DividedBy(Scale scale, Ints divisors) {
  // Each becomes a fraction from 1/2 to 1, with 31 bits below the point.
  Ints fractions = divisors << 15;
  Ints shifts = Splat(scale.shift + kQuotientBits - 15);
  for (int32_t bits = 8; bits > 0; bits /= 2) {
    const Ints move = (fractions < 1 << (31 - bits)) & bits;
    fractions <<= move;
    shifts += move;
  }
  // Newton's method, with 29 bits below the point. It starts from the best line, 48/17 - 32/17 x,
  // and each round squares an error of 1/17.
  constexpr int32_t kOne = 1 << 29;
  Ints inverses = kOne / 17 * 48 - MultiplyHigh(fractions, Splat(kOne / 17 * 32));
  for (int round = 0; round < 3; ++round) {
    inverses += MultiplyHigh(inverses, (kOne - MultiplyHigh(fractions, inverses)) << 2);
  }
  const Ints multipliers = MultiplyHigh(inverses, Splat(scale.multiplier)) << 1;
  const Ints move = (multipliers < kOne) & 1;
  // At that shift, one step of a dividend is already beyond every element.
  return {multipliers << move, Min(shifts - move, Splat(30))};
}

auto Quotient(Scale scale) {
  // Infinity has the dividend's sign, unless all dividends stand for 0.
  return [scale, infinity = Splat(scale.multiplier == 0 ? -INT32_MAX : INT32_MAX)](Ints a, Ints b) {
    const Ints fine = DividedBy(scale, Max(Magnitude(b), Splat(1))).Fine(b < 0 ? -a : a);
    return b != 0 ? fine : a > 0 ? infinity : Splat(-INT32_MAX);
  };
}

auto Extreme(const BinaryParameters& parameters) {
  return [a_scales = Scales(parameters.scales[0]), b_scales = Scales(parameters.scales[1]),
          is_maximum = parameters.function == BinaryFunction::kMaximum](Ints a, Ints b) {
    a = a_scales.Fine(a);
    b = b_scales.Fine(b);
    return is_maximum ? Max(a, b) : Min(a, b);
  };
}

void Binary(const Call& call) {
  const auto parameters = call.parameters.as<BinaryParameters>();
  WithTypeOf(call.output, [&]<typename T>(T) {
    switch (parameters.function) {
      case BinaryFunction::kShortSum:
        return Combine<T>(call, ShortSum(parameters));
      case BinaryFunction::kSum:
        return Combine<T>(call, Sum<T>(parameters));
      case BinaryFunction::kSquaredSum:
        return Combine<T>(call, SquaredSum<T>(parameters));
      case BinaryFunction::kProduct:
        return Combine<T>(call, Product<T>(parameters.scales[0]));
      case BinaryFunction::kPrelu:
        return Combine<T>(call, Prelu<T>(parameters));
      case BinaryFunction::kQuotient:
        return Combine<T>(call, Quotient(parameters.scales[0]));
      default:
        return Combine<T>(call, Extreme(parameters));
    }
  });
}

}  // namespace

constexpr Kernel kBinary = {CheckBinary, Binary};

}  // namespace baton::htp::BATON_HTP_ISA
