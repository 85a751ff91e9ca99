// The Fourier transform of real numbers, and the magnitudes of its terms.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <numbers>
#include <vector>

#include "kernels/cpu/lowering.h"
#include "kernels/cpu/tasks.h"

namespace baton::cpu {
namespace {

using Term = std::complex<float>;

// Each lane holds a transform of its own, so no pass shuffles, and neighbours change no result.
constexpr int kTransforms = 4;
using Reals [[gnu::vector_size(kTransforms * sizeof(float))]] = float;

struct Terms {
  Reals real;
  Reals imag;

  Terms operator+(const Terms& b) const { return {real + b.real, imag + b.imag}; }
  Terms operator-(const Terms& b) const { return {real - b.real, imag - b.imag}; }
  Terms operator*(Term b) const {
    return {real * b.real() - imag * b.imag(), real * b.imag() + imag * b.real()};
  }
  Terms Conjugate() const { return {real, -imag}; }
  Terms OverI() const { return {imag, -real}; }

  Term Get(int lane) const { return {real[lane], imag[lane]}; }
};

// Where each lane's sequence starts.
template <typename T>
struct Sequences {
  T* starts[kTransforms];

  // The lanes beyond `count` repeat the last sequence.
  template <typename Start>
  Sequences(int64_t first, int64_t count, Start start) {
    for (int lane = 0; lane < kTransforms; ++lane) {
      starts[lane] = start(std::min(first + lane, count - 1));
    }
  }

  template <typename Element>
  Reals Gather(Element element) const {
    return Reals{element(starts[0]), element(starts[1]), element(starts[2]), element(starts[3])};
  }

  void Scatter(int64_t i, const Terms& terms) const {
#pragma GCC unroll 4
    for (int lane = 0; lane < kTransforms; ++lane) starts[lane][i] = terms.Get(lane);
  }
};

// The complex transform of one length, which is a power of two.
class FourierPlan {
 public:
  explicit FourierPlan(int64_t length) : roots_(length + 1), reversed_(length) {
    for (int64_t k = 0; k <= length; ++k) {
      const double angle = std::numbers::pi * static_cast<double>(k) / static_cast<double>(length);
      roots_[k] = static_cast<Term>(std::polar(1.0, -angle));
    }
    for (int64_t i = 1; i < length; ++i) reversed_[i] = (reversed_[i / 2] + i % 2 * length) / 2;
  }

  int64_t length() const { return std::ssize(reversed_); }
  int64_t cost() const { return length() * 100 * kElementCost; }
  // e^(-pi i k / length)
  Term root(int64_t k) const { return roots_[k]; }

  template <typename Input>
  void Transform(Input input, Terms* z) const {
    const int64_t n = length();
    for (int64_t i = 0; i < n; ++i) z[reversed_[i]] = input(i);
    int64_t done = 1;
    for (; done * 4 <= n; done *= 4) JoinFours(done, z);
    if (done == n) return;
    for (int64_t k = 0; k < done; ++k) {
      const Terms odd = z[done + k] * root(2 * k);
      z[done + k] = z[k] - odd;
      z[k] = z[k] + odd;
    }
  }

 private:
  // Makes one transform of every four that are `size` long.
  void JoinFours(int64_t size, Terms* z) const {
    const int64_t step = length() / (2 * size);
    const Terms* end = z + length();
    for (int64_t k = 0; k < size; ++k) {
      const Term inner = root(2 * k * step);
      const Term outer = root(k * step);
      for (Terms* block = z; block != end; block += 4 * size) {
        Terms* at = block + k;
        const Terms a = at[0];
        const Terms b = at[size] * inner;
        const Terms c = at[2 * size];
        const Terms d = at[3 * size] * inner;
        const Terms sum = (c + d) * outer;
        const Terms difference = ((c - d) * outer).OverI();
        at[0] = a + b + sum;
        at[size] = a - b + difference;
        at[2 * size] = a + b - sum;
        at[3 * size] = a - b - difference;
      }
    }
  }

  std::vector<Term> roots_;
  std::vector<int64_t> reversed_;  // Each index with its bits in the opposite order.
};

class RfftStep final : public Step {
 public:
  RfftStep(const Chain& chain, const Context& context)
      : Step(chain.Info("fft")),
        input_(LastTwoAxes(context.tensors[chain.input].shape)),
        output_(LastTwoAxes(context.tensors[chain.output].shape)),
        images_(context.tensors[chain.output].elements() / output_.height / output_.width),
        rows_(output_.width - 1),
        columns_(output_.height),
        thread_terms_(std::max(rows_.length(), columns_.length())) {
    info_.scratch_bytes = context.threads * thread_terms_ * int64_t{sizeof(Terms)};
  }

  Status Run(const RunContext& run) override {
    const Operands node(*info_.principal, run.tensors);
    Term* output = node.output().as<Term>();
    const int64_t height = std::min(input_.height, output_.height);
    const auto input_row = [&](int64_t row) {
      return node.input(0).as<const float>() +
             (row / height * input_.height + row % height) * input_.width;
    };
    const auto output_row = [&](int64_t row) {
      return output + (row / height * output_.height + row % height) * output_.width;
    };
    const int64_t rows = images_ * height;
    ForEachGroup(run, rows, rows_, [&](int64_t first, Terms* z) {
      TransformRows({first, rows, input_row}, {first, rows, output_row}, z);
    });
    if (output_.height == 1) return {};

    const auto column = [&](int64_t x) {
      return output + x / output_.width * output_.height * output_.width + x % output_.width;
    };
    const int64_t columns = images_ * output_.width;
    ForEachGroup(run, columns, columns_, [&](int64_t first, Terms* z) {
      TransformColumns({first, columns, column}, height, z);
    });
    return {};
  }

 private:
  struct Plane {
    int64_t height;
    int64_t width;
  };

  static Plane LastTwoAxes(const Shape& shape) { return {shape[shape.rank() - 2], shape.back()}; }

  // Calls body(first, scratch) for each vector's worth of `count` transforms.
  template <typename Body>
  void ForEachGroup(const RunContext& run, int64_t count, const FourierPlan& plan,
                    const Body& body) const {
    const int64_t groups = CeilDiv(count, kTransforms);
    const double cost = static_cast<double>(groups) * static_cast<double>(plan.cost());
    const int64_t tasks = std::min(TaskCount(cost, run.threads.size()), groups);
    run.threads.ParallelFor(tasks, [&](int64_t task, int thread) {
      const Range share = Share(groups, task, tasks);
      for (int64_t group = share.begin; group < share.end; ++group) {
        body(group * kTransforms, reinterpret_cast<Terms*>(run.scratch) + thread * thread_terms_);
      }
    });
  }

  // A row's even and odd elements are transformed together, as the two parts of half as many
  // numbers. Each term and its mirror image then tell the two transforms apart.
  void TransformRows(const Sequences<const float>& x, const Sequences<Term>& y, Terms* z) const {
    const auto halved = [&](int64_t i) {
      return i < input_.width ? x.Gather([i](const float* row) { return row[i]; }) * 0.5F : Reals{};
    };
    rows_.Transform([&](int64_t i) { return Terms{halved(2 * i), halved(2 * i + 1)}; }, z);
    const int64_t half = rows_.length();
    for (int64_t k = 0; k <= half / 2; ++k) {
      const Terms mirrored = z[(half - k) & (half - 1)].Conjugate();
      const Terms even = z[k] + mirrored;
      const Terms odd = (z[k] - mirrored).OverI() * rows_.root(k);
      y.Scatter(k, even + odd);
      y.Scatter(half - k, (even - odd).Conjugate());
    }
  }

  // In place. The rows from `height` on count as zeros.
  void TransformColumns(const Sequences<Term>& y, int64_t height, Terms* z) const {
    const auto input = [&](int64_t row) -> Terms {
      if (row >= height) return {Reals{}, Reals{}};
      const int64_t at = row * output_.width;
      return {y.Gather([at](const Term* column) { return column[at].real(); }),
              y.Gather([at](const Term* column) { return column[at].imag(); })};
    };
    columns_.Transform(input, z);
    for (int64_t row = 0; row < output_.height; ++row) y.Scatter(row * output_.width, z[row]);
  }

  Plane input_;
  Plane output_;
  int64_t images_;
  FourierPlan rows_;
  FourierPlan columns_;
  int64_t thread_terms_;  // Of scratch.
};

// The lengths come from the file, and a plan's tables are made before the arena can refuse them.
bool TakesRfft(const Operands& node) {
  constexpr int64_t kMaxLength = 1 << 16;
  const Shape& output = node.output().shape;
  return output.back() > 1 && output.back() <= kMaxLength &&
         output[output.rank() - 2] <= kMaxLength;
}

class MagnitudeStep final : public Step {
 public:
  MagnitudeStep(const Chain& chain, const Context& /*context*/) : Step(chain.Info("magnitude")) {}

  Status Run(const RunContext& run) override {
    const Operands node(*info_.principal, run.tensors);
    const float* parts = node.input(0).as<float>();
    float* y = node.output().as<float>();
    ParallelRanges(run.threads, node.output().elements(), 8 * kElementCost, [=](Range range) {
      for (int64_t i = range.begin; i < range.end; ++i) {
        // As doubles, whose squares neither overflow nor vanish.
        const double real = parts[2 * i];
        const double imag = parts[2 * i + 1];
        y[i] = static_cast<float>(std::sqrt(real * real + imag * imag));
      }
    });
    return {};
  }
};

constexpr Op kRfftOps[] = {Op::kRfft2D};
constexpr Op kMagnitudeOps[] = {Op::kComplexAbs};

}  // namespace

extern constexpr Lowering kRfft = {kRfftOps, kFloatType, TakesRfft, Fuses::kNothing,
                                   LowerTo<RfftStep>};
extern constexpr Lowering kMagnitude = {kMagnitudeOps, TypeSet{DataType::kComplex64}, nullptr,
                                        Fuses::kNothing, LowerTo<MagnitudeStep>};

}  // namespace baton::cpu
