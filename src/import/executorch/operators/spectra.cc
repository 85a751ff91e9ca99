// Fourier transforms of real signals, and the complex numbers that they give.

#include <algorithm>
#include <bit>
#include <numbers>

#include "base/errors.h"
#include "builder/movement.h"
#include "graph/ops/elementwise.h"
#include "import/executorch/operators/common.h"
#include "import/executorch/operators/operator.h"
#include "import/idioms/functions.h"
#include "import/idioms/products.h"

namespace baton::executorch {
namespace {

Value PartOf(Op op, Value z) {
  const bool is_double = z.type() == DataType::kComplex128;
  const Value part =
      z.builder().Emit(op, {z}, {}, {is_double ? DataType::kFloat64 : DataType::kFloat32});
  z.builder().Assume(part, z.outline());
  return part;
}

Value AsPairs(Value z) { return ir::Stack({PartOf(Op::kReal, z), PartOf(Op::kImag, z)}, z.rank()); }

Value FromPairs(Call& call, Value pairs) {
  const Value z = call.builder().Emit(Op::kBitcast, {pairs}, {}, {call.type()});
  call.builder().Assume(z, ir::OfRank(std::max(pairs.rank() - 1, 0)));
  return z;
}

Value Conjugate(Call& call, Value z) {
  if (!kComplexTypes.contains(z.type())) return z;
  const Value pairs = AsPairs(z);
  return FromPairs(call, pairs * Cast(call.builder().Indices({1, -1}), pairs.type()));
}

// `normalization` counts halves of the power of the length that divides the result.
Value Normalized(Value x, Value length, int64_t normalization) {
  const Value power = x.builder().Constant<float>({}, {0.5F * static_cast<float>(normalization)});
  return x / Cast(Pow(Cast(length, DataType::kFloat32), power), x.type());
}

// [bins, 2, length]: the cosine and the negated sine of each frequency from 0 to half the rate.
Value Waves(Value length, DataType type) {
  const Value turns =
      Combine(Op::kFloorMod, Unsqueeze(Iota(length / 2 + 1), {1}) * Iota(length), length);
  const Value angles =
      Cast(turns, DataType::kFloat64) * (-2 * std::numbers::pi) / Cast(length, DataType::kFloat64);
  return Cast(ir::Stack({Apply(Op::kCos, angles), Apply(Op::kSin, angles)}, 1), type);
}

Value TransformReals(Call& call, Value x, const Shape& axes, int64_t normalization,
                     bool one_sided) {
  if (axes.rank() != 1 || !one_sided) {
    return call.Fail(Unimplemented("Baton has only the one-sided transform along one axis"));
  }
  ir::Builder& b = call.builder();
  const Value length = SizeOf(x, axes[0]);
  const Value rows = Normalized(MoveAxis(x, axes[0], -1), length, normalization);
  // The IR's fast transform takes only such lengths. Any other is a product with the waves.
  if (x.type() == DataType::kFloat32 && std::has_single_bit(static_cast<uint64_t>(rows.size(-1)))) {
    const Value images = Unsqueeze(rows, {-2});
    const Value spectra = b.Emit(Op::kRfft2D, {images, List(b, {1, length})}, {}, {call.type()});
    b.Assume(spectra, ir::OfRank(images.rank()));
    return MoveAxis(Squeeze(spectra, {-2}), -1, axes[0]);
  }
  const Value sums = Linear(rows, ir::Reshape(Waves(length, x.type()), {-1, length}), {});
  return MoveAxis(FromPairs(call, ir::Reshape(sums, {Dims(rows, 0, -1), -1, 2})), -1, axes[0]);
}

Value TransformToReals(Call& call, Value z, const Shape& axes, int64_t normalization,
                       Value length) {
  if (axes.rank() != 1) return call.Fail(Unimplemented("Baton transforms along only one axis"));
  const Value bins = Iota(length / 2 + 1);
  const Value pairs = AsPairs(Slice(MoveAxis(z, axes[0], -1), {{-1, 0, Dim(bins, 0)}}));
  // Each bin stands for its mirror image too, unless it is that itself.
  const Value counts = Cast(Greater(Combine(Op::kFloorMod, bins * 2, length), 0), pairs.type()) + 1;
  const Value waves = Waves(length, pairs.type()) * Unsqueeze(counts, {1, 2});
  const Value rows = MatMul(ir::Reshape(pairs, {Dims(pairs, 0, -2), -1}),
                            Normalized(ir::Reshape(waves, {-1, length}), length, normalization));
  return MoveAxis(rows, -1, axes[0]);
}

constexpr Operator kSpectralOperators[] = {
    Row<Conjugate>("aten._conj_physical.out"),  Row<TransformToReals>("aten._fft_c2r.out"),
    Row<TransformReals>("aten._fft_r2c.out"),   Row<FromPairs>("aten.view_as_complex_copy.out"),
    Row<AsPairs>("aten.view_as_real_copy.out"),
};

}  // namespace

std::span<const Operator> SpectralOperators() { return kSpectralOperators; }

}  // namespace baton::executorch
