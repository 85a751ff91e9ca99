#include "delegates/htp/executor/kernels/image.h"
#include "delegates/htp/executor/kernels/kernel_set.h"
#include "delegates/htp/executor/kernels/lanes.h"

namespace baton::htp::BATON_HTP_ISA {
namespace {

bool KeepsBatchAndChannels(const Command& command) {
  const View& input = command.inputs[0];
  return input.size[0] == command.output.size[0] && input.channels() == command.output.channels();
}

// Positions along one axis.
struct Taps {
  int32_t first;
  int32_t count;
};

// Those of one output's window among `size` positions, counted from `origin`.
Taps TapsOf(const PoolAxis& axis, int32_t output, int32_t origin, int32_t size) {
  const int64_t start = int64_t{output} * axis.stride - axis.before - origin;
  const auto first = static_cast<int32_t>(Clip<int64_t>(start, 0, size));
  return {first, static_cast<int32_t>(Clip<int64_t>(start + axis.taps, first, size)) - first};
}

// The input's pixels that make one of the output's.
template <typename T>
struct Patch {
  const uint8_t* corner;
  int32_t rows;
  int32_t columns;
  uint32_t row_stride;
  uint32_t column_stride;

  template <typename Visit>
  BATON_HTP_INLINE void ForEach(Visit visit) const {
    const uint8_t* row = corner;
    for (int32_t y = 0; y < rows; ++y, row += row_stride) {
      const uint8_t* pixel = row;
      for (int32_t x = 0; x < columns; ++x, pixel += column_stride) {
        visit(reinterpret_cast<const T*>(pixel));
      }
    }
  }
};

// Calls visit(patch, the output's pixel, its column).
template <typename From, typename To, typename Visit>
BATON_HTP_INLINE void ForEachPatch(const Call& call, PoolAxis down, PoolAxis across, Visit visit) {
  const Tile input = call.inputs[0];
  const Tile output = call.output;
  ForEachPixel(output, [&](int32_t batch, int32_t y, int32_t x) {
    const Taps rows = TapsOf(down, output.origin[1] + y, input.origin[1], input.size[1]);
    const Taps columns = TapsOf(across, output.origin[2] + x, input.origin[2], input.size[2]);
    visit(Patch<From>{input.at(batch, rows.first, columns.first), rows.count, columns.count,
                      input.stride[1], input.stride[2]},
          output.at<To>(batch, y, x), output.origin[2] + x);
  });
}

bool CheckMaxPool(const Command& command) {
  return KeepsBatchAndChannels(command) && command.inputs[0].element == command.output.element &&
         Holds(command.output.element, command.parameters.as<PoolParameters>().rounding);
}

template <typename T>
void TakeMaxima(const Call& call) {
  using Elements [[gnu::vector_size(sizeof(Ints))]] = T;
  const auto pool = call.parameters.as<PoolParameters>();
  const Elements least = Elements{} + static_cast<T>(pool.rounding.least);
  const Elements most = Elements{} + static_cast<T>(pool.rounding.most);
  const int32_t channels = call.output.channels();
  ForEachPatch<T, T>(call, pool.y, pool.x, [&](const Patch<T>& patch, T* to, int32_t /*column*/) {
    ForEachVector<sizeof(Ints) / sizeof(T)>(channels, [&](int32_t c, int count) {
      Elements maxima = least;
      patch.ForEach([&](const T* pixel) { maxima = Max(maxima, ReadAs<Elements>(pixel + c)); });
      StoreBytes(to + c, reinterpret_cast<Bytes>(Min(maxima, most)), count * sizeof(T));
    });
  });
}

void MaxPool(const Call& call) {
  WithTypeOf(call.output, [&]<typename T>(T) { TakeMaxima<T>(call); });
}

bool CheckAveragePool(const Command& command) {
  const auto pool = command.parameters.as<PoolParameters>();
  const Element from = command.inputs[0].element;
  const Element to = command.output.element;
  if (!KeepsBatchAndChannels(command) || !IsNormal(pool.scale)) return false;
  if (from == Element::kS64) return Holds(to, pool.rounding);
  return Holds(from, pool.zero_point) &&
         (to == Element::kS64 || (to == from && Holds(to, pool.rounding)));
}

// The Scale that takes a sum to its mean. It divides only when the count of terms changes.
class Divider {
 public:
  explicit Divider(Scale scale) : scale_(scale), divided_(scale) {}

  // Whether that changes the result.
  bool SetCount(int64_t count) {
    // No image has more pixels.
    count = Clip<int64_t>(count, 1, kMostBytes);
    if (count == count_) return false;
    count_ = count;
    int32_t bits = 0;
    while (scale_.multiplier > 0 && (int64_t{scale_.multiplier} << bits) < count << 29) ++bits;
    divided_ = {static_cast<int32_t>(((int64_t{scale_.multiplier} << bits) + count / 2) / count),
                scale_.shift - bits};
    return true;
  }

  Scale divided() const { return divided_; }

 private:
  Scale scale_;
  Scale divided_;
  int64_t count_ = 1;
};

// The sums of steps for kVectors vectors of channels. Several share the cost of the loops.
template <int kVectors, typename T, typename Emit>
BATON_HTP_INLINE void SumPatch(const Patch<T>& patch, int32_t zero_point, int32_t c, Emit emit) {
  const uint32_t zeros = static_cast<uint32_t>(patch.rows * patch.columns) * zero_point;
  WrappingInts sums[kVectors];
  for (WrappingInts& sum : sums) sum = WrappingInts{} - zeros;
  patch.ForEach([&](const T* pixel) {
    for (int i = 0; i < kVectors; ++i) sums[i] += Wrapping(Load(pixel + c + i * kLanes));
  });
  for (int i = 0; i < kVectors; ++i) emit(c + i * kLanes, Signed(sums[i]));
}

template <typename T>
void TakeMeans(const Call& call) {
  constexpr int kGroup = 4;
  const auto pool = call.parameters.as<PoolParameters>();
  const int32_t channels = call.output.channels();
  const Rounder rounder(pool.rounding);
  Divider divider(pool.scale);
  Scales scales(divider.divided());
  ForEachPatch<T, T>(call, pool.y, pool.x, [&](const Patch<T>& patch, T* to, int32_t /*column*/) {
    if (divider.SetCount(patch.rows * patch.columns)) scales = Scales(divider.divided());
    const auto store = [&](int32_t c, Ints sums, int count = kLanes) {
      Store(to + c, rounder.Round(scales.Fine(sums)), count);
    };
    int32_t c = 0;
    for (; c + kGroup * kLanes <= channels; c += kGroup * kLanes) {
      SumPatch<kGroup>(patch, pool.zero_point, c, store);
    }
    for (; c < channels; c += kLanes) {
      SumPatch<1>(patch, pool.zero_point, c,
                  [&](int32_t at, Ints sums) { store(at, sums, Min(channels - at, kLanes)); });
    }
  });
}

template <typename T>
void SumRows(const Call& call) {
  const auto pool = call.parameters.as<PoolParameters>();
  const int32_t channels = call.output.channels();
  ForEachPatch<T, int64_t>(call, pool.y, pool.x, [&](Patch<T> patch, int64_t* to, int32_t) {
    __builtin_memset(to, 0, channels * sizeof(int64_t));
    for (int32_t left = patch.columns; left > 0; left -= patch.columns) {
      patch.columns = Min(left, PoolParameters::kMostTaps);
      for (int32_t c = 0; c < channels; c += kLanes) {
        SumPatch<1>(patch, pool.zero_point, c, [&](int32_t at, Ints sums) {
          for (int i = 0; i < Min(channels - at, kLanes); ++i) to[at + i] += sums[i];
        });
      }
      patch.corner += patch.columns * patch.column_stride;
    }
  });
}

template <typename T>
void TakeMeansOfRows(const Call& call) {
  constexpr PoolAxis kOwnColumn = {.size = 0, .taps = 1, .stride = 1, .before = 0};
  const auto pool = call.parameters.as<PoolParameters>();
  Divider divider(pool.scale);
  const auto take = [&](const Patch<uint64_t>& patch, T* to, int32_t column) {
    divider.SetCount(int64_t{patch.rows} * TapsOf(pool.x, column, 0, Max(pool.x.size, 0)).count);
    for (int32_t c = 0; c < call.output.channels(); ++c) {
      uint64_t sum = 0;
      patch.ForEach([&](const uint64_t* pixel) { sum += pixel[c]; });
      const int32_t fine = Fine(static_cast<int64_t>(sum), divider.divided());
      to[c] = static_cast<T>(Round(fine, pool.rounding));
    }
  };
  ForEachPatch<uint64_t, T>(call, pool.y, kOwnColumn, take);
}

void AveragePool(const Call& call) {
  const Tile& input = call.inputs[0];
  if (input.element == Element::kS64) {
    WithTypeOf(call.output, [&]<typename T>(T) { TakeMeansOfRows<T>(call); });
  } else if (call.output.element == Element::kS64) {
    WithTypeOf(input, [&]<typename T>(T) { SumRows<T>(call); });
  } else {
    WithTypeOf(input, [&]<typename T>(T) { TakeMeans<T>(call); });
  }
}

}  // namespace

constexpr Kernel kMaxPool = {CheckMaxPool, MaxPool};
constexpr Kernel kAveragePool = {CheckAveragePool, AveragePool};

}  // namespace baton::htp::BATON_HTP_ISA
