// Fourier transforms, and the windows and mel filters that go with them.

#include <bit>
#include <numbers>

#include "import/idioms/indexing.h"
#include "import/idioms/products.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

// The longest transform that is done as a product with a matrix, whose size is its square.
constexpr int64_t kLongestSlowTransform = 4096;

// The imaginary part is absent if it is zero.
struct Complex {
  Value real;
  Value imaginary = {};
};

// From ONNX's form, in which a last axis of 1 or 2 holds the parts.
Complex PartsOf(Call& n, Value x) {
  const int64_t parts = x.FixedSize(-1);
  if (parts != 1 && parts != 2)
    n.Invalid("the last axis of its signal has size ", parts, ", but must have 1 or 2");
  const auto part = [&](int64_t index) {
    return AsFloat(Gather(x, Scalar(n.builder(), index), -1));
  };
  return {part(0), parts == 2 ? part(1) : Value()};
}

// Of `steps` out of `period` in a full turn. Doubles keep the error of the angle out of the result.
Value Wave(Op op, Value steps, Value period) {
  const Value turns = Cast(steps, DataType::kFloat64) / Cast(period, DataType::kFloat64);
  return Apply(op, turns * (2 * std::numbers::pi));
}

// The last axis cropped or padded with zeros to `length`.
Value Fitted(Value x, Value length) {
  const Value growth = length - Dim(x, -1);
  if (growth.Scalar() == 0) return x;
  const Value none = x.builder().Indices(Shape::Filled(x.rank(), 0));
  return Pad(x, none, List(x.builder(), {Slice(none, {{0, 1}}), growth}), ir::PadMode::kConstant);
}

// The first length / 2 + 1 bins of the transform of a real signal along its last axis.
Complex HalfSpectrum(Call& n, Value x, Value length) {
  ir::Builder& b = n.builder();
  x = Fitted(x, length);
  const int64_t known = length.Scalar() ? length.Integers()->front() : 0;
  if (known > 0 && std::has_single_bit(static_cast<uint64_t>(known))) {
    const Value bins = b.Emit(Op::kRfft2D, {Unsqueeze(x, {-2}), b.Indices({1, known})}, {},
                              {DataType::kComplex64});
    const auto part = [&](Op op) {
      return Reshape(b.Emit(op, {bins}, {}, {}), {Dims(x, 0, -1), known / 2 + 1});
    };
    return {part(Op::kReal), part(Op::kImag)};
  }
  if (known > kLongestSlowTransform) {
    return {
        n.Lacks("transforms of over ", kLongestSlowTransform, " points, except for powers of two"),
        x};
  }
  const Value steps =
      Combine(Op::kFloorMod, AlongAxis(Iota(length / 2 + 1), 0, 2) * Iota(length), length);
  return {Linear(x, AsFloat(Wave(Op::kCos, steps, length)), {}),
          Linear(x, -AsFloat(Wave(Op::kSin, steps, length)), {})};
}

// All the bins, of which the later are the conjugates of the earlier.
Complex Mirrored(const Complex& half, Value length) {
  const Value bins = Iota(length);
  const Value sources = Minimum(bins, length - bins);
  const Value signs = AsFloat(Apply(Op::kSign, length - bins * 2));
  return {Gather(half.real, sources, -1),
          half.imaginary ? Gather(half.imaginary, sources, -1) * signs : Value()};
}

Complex Spectrum(Call& n, const Complex& x, Value length, bool one_sided) {
  const auto of = [&](Value part) {
    const Complex half = HalfSpectrum(n, part, length);
    return one_sided ? half : Mirrored(half, length);
  };
  const Complex first = of(x.real);
  if (!x.imaginary) return first;
  const Complex second = of(x.imaginary);
  return {first.real - second.imaginary, first.imaginary + second.real};
}

Value Dft(Call& n) {
  const Value x = n.input(0);
  const int64_t given = n.opset() < 20  ? n.Int("axis", 1)
                        : n.optional(2) ? n.ConstantInput(2, "axis")[0]
                                        : -2;
  const int axis = x.Axis(given);
  if (axis == x.rank() - 1)
    return n.Invalid("its axis is the last, which holds the parts of each number");
  const bool inverse = n.Flag("inverse");
  const bool one_sided = n.Flag("onesided");
  const bool gives_reals = inverse && one_sided;
  const Value length = n.optional(1) ? Flat(AsInt64(n.input(1)))
                       : gives_reals ? (Dim(x, axis) - 1) * 2
                                     : Dim(x, axis);
  n.builder().Assume(length, Shape{1});

  Complex signal = PartsOf(n, MoveAxis(x, axis, -2));
  if (gives_reals) {
    const Value bins = length / 2 + 1;
    signal = Mirrored(
        {Fitted(signal.real, bins), signal.imaginary ? Fitted(signal.imaginary, bins) : Value()},
        length);
  }
  // The inverse is the transform between two conjugations.
  if (inverse && signal.imaginary) signal.imaginary = -signal.imaginary;
  Complex result = Spectrum(n, signal, length, one_sided && !inverse);
  if (inverse) result = {result.real / AsFloat(length), result.imaginary / -AsFloat(length)};
  const Value parts =
      gives_reals ? Unsqueeze(result.real, {-1}) : ir::Stack({result.real, result.imaginary}, -1);
  return Cast(MoveAxis(parts, -2, axis), x.type());
}

Value Stft(Call& n) {
  // PyTorch leaves out the axis of the parts.
  const Value x = n.input(0).rank() == 2 ? Unsqueeze(n.input(0), {2}) : n.input(0, 3);
  const Value step = AsScalar(AsInt64(n.input(1)));
  const Value window = n.optional(2);
  const Value length = n.optional(3) ? Flat(AsInt64(n.input(3)))
                       : window      ? Dim(window, 0)
                                     : Dim(x, 1);
  n.builder().Assume(length, Shape{1});
  const Value starts = Iota((Dim(x, 1) - length) / step + 1) * step;
  Value frames = Gather(x, AlongAxis(starts, 0, 2) + Iota(length), 1);
  if (window) frames = frames * AlongAxis(window, 0, 2);
  const Complex bins = Spectrum(n, PartsOf(n, frames), length, n.Flag("onesided", true));
  return Cast(ir::Stack({bins.real, bins.imaginary}, -1), x.type());
}

// a - b cos(angle) + c cos(2 angle)
Value CosineWindow(Call& n, double a, double b, double c = 0) {
  const Value size = AsScalar(AsInt64(n.input(0)));
  const Value period = n.Flag("periodic", true) ? size : size - 1;
  const Value steps = Iota(size);
  return Cast(a - b * Wave(Op::kCos, steps, period) + c * Wave(Op::kCos, steps * 2, period),
              n.Type("output_datatype", DataType::kFloat32));
}

Value HammingWindow(Call& n) {
  if (n.opset() < 29) return CosineWindow(n, 25.0 / 46, 21.0 / 46);
  return CosineWindow(n, n.Float("alpha", 0.54F), n.Float("beta", 0.46F));
}

// Triangles whose corners lie on whole bins, at equal steps of log(1 + hertz / 700).
Value MelWeightMatrix(Call& n) {
  const auto number = [&](int index) { return AsFloat(AsScalar(n.input(index))); };
  const auto pitch = [&](int index) { return Apply(Op::kLog, number(index) / 700 + 1); };
  const Value points = number(0) + 2;
  // As a multiple of the first, so that one comes out exact.
  const Value ratios = Apply(Op::kExp, AsFloat(Iota(points)) * ((pitch(4) - pitch(3)) / points));
  const Value hertz = (number(3) + 700) * ratios - 700;
  const Value corners = Apply(Op::kFloor, (number(1) + 1) * hertz / number(2));
  const Value left = Slice(corners, {{0, 0, -2}});
  const Value centre = Slice(corners, {{0, 1, -1}});
  const Value right = Slice(corners, {{0, 2}});
  const Value bins = AlongAxis(AsFloat(Iota(AsInt64(number(1)) / 2 + 1)), 0, 2);
  const Value slopes = Select(Less(bins, centre), (bins - left) / Maximum(centre - left, 1),
                              (right - bins) / Maximum(right - centre, 1));
  return Cast(Select(Equal(bins, centre), 1, Maximum(slopes, 0)),
              n.Type("output_datatype", DataType::kFloat32));
}

constexpr Operator kSignalOperators[] = {
    {"BlackmanWindow", [](Call& n) { return CosineWindow(n, 0.42, 0.5, 0.08); }},
    {"DFT", Dft},
    {"HammingWindow", HammingWindow},
    {"HannWindow", [](Call& n) { return CosineWindow(n, 0.5, 0.5); }},
    {"MelWeightMatrix", MelWeightMatrix},
    {"STFT", Stft},
};

}  // namespace

std::span<const Operator> SignalOperators() { return kSignalOperators; }

}  // namespace baton::onnx
