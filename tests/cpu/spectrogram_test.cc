#include "tests/cpu/comparison.h"

namespace baton::test {
namespace {

TensorId AddRfft(Sketch& s, const Shape& input, int32_t height, int32_t width) {
  return s.builder().Add(Op::kRfft2D, {s.Input(input), s.builder().Indices({height, width})}, {},
                         {DataType::kComplex64});
}

using Spectrogram = Comparison;
BATON_ON_EACH_KERNEL_SET(Spectrogram);

TEST_P(Spectrogram, TransformsCroppedAndPaddedImages) {
  ForEachSeed(60, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const int height = 1 << random.Int(0, 5);
    const int width = 2 << random.Int(0, 6);
    const auto near = [&](int length) { return random.Pick({length, random.Int(1, 2 * length)}); };
    const TensorId z = AddRfft(s, {random.Int(1, 5), near(height), near(width)}, height, width);
    Check(s, {s.Add(Op::kReal, {z}), s.Add(Op::kImag, {z})},
          {"RFFT2D: fft", "REAL: reference", "IMAG: reference"});
  });
}

TEST_P(Spectrogram, TakesTheMagnitudesOfManyLongFrames) {
  ForEachSeed(6, [](Random& random) {
    Sketch s(random, DataType::kFloat32);
    const int width = 256 << random.Int(0, 4);
    const TensorId z = AddRfft(s, {2, random.Int(5, 15), 1, random.Int(200, width)}, 1, width);
    Check(s, {s.Add(Op::kComplexAbs, {z})}, {"RFFT2D: fft", "COMPLEX_ABS: magnitude"});
  });
}

TEST_P(Spectrogram, LeavesAWidthOfOneToTheReference) {
  Random random(0);
  Sketch s(random, DataType::kFloat32);
  Check(s, {AddRfft(s, {4, 3}, 4, 1)}, {"RFFT2D: reference"});
}

}  // namespace
}  // namespace baton::test
