#include "delegates/gpu/common/layout.h"

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>

#include <Eigen/Core>

#include "base/errors.h"
#include "kernels/reference/elements.h"

namespace baton::gpu {
namespace {

constexpr int64_t kElementsPerTask = 16384;
// Each mix of floats and halves is another variant to compile, which a small constant is not worth.
constexpr int64_t kLeastElementsForHalves = 256;

// Calls `visit` with the tensor's elements. A tensor of any other type is not on the GPU.
template <typename Visitor>
void VisitElements(const TensorView& tensor, Visitor visit) {
  // clang-format off
  switch (tensor.type()) {
    case DataType::kFloat32: return visit(tensor.as<float>());
    case DataType::kFloat16: return visit(tensor.as<Eigen::half>());
    case DataType::kInt8: return visit(tensor.as<int8_t>());
    case DataType::kUint8: return visit(tensor.as<uint8_t>());
    case DataType::kInt16: return visit(tensor.as<int16_t>());
    case DataType::kInt32: return visit(tensor.as<int32_t>());
    case DataType::kInt64: return visit(tensor.as<int64_t>());
    case DataType::kBool: return visit(tensor.as<bool>());
    default: return;
  }
  // clang-format on
}

template <typename T>
float AsNumber(const T& element, float zero) {
  // A file or an app may store any byte in a bool.
  if constexpr (std::is_same_v<T, bool>)
    return reinterpret_cast<const uint8_t&>(element) != 0 ? 1 : 0;
  return static_cast<float>(element) - zero;
}

// A wrong kernel may leave anything in a texel, which must not be undefined behaviour here.
template <typename T>
T AsElement(float number, float zero) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(std::abs(number) < 0x1p30F ? static_cast<int32_t>(number + zero) : 0);
  }
  return static_cast<T>(number);
}

// Calls move(element, texel, lanes) for each texel of some pixels, with where its elements start.
template <typename Move>
void ForEachTexel(const Surface& surface, Range pixels, Move move) {
  for (int64_t slice = 0; slice < surface.slices(); ++slice) {
    const int64_t lanes = std::min<int64_t>(4, surface.channels - 4 * slice);
    for (int64_t pixel = pixels.begin; pixel < pixels.end; ++pixel) {
      move(pixel * surface.channels + 4 * slice, slice * surface.pixels + pixel, lanes);
    }
  }
}

template <typename Move>
void ForEachTexel(const TensorView& tensor, ThreadPool& threads, Move move) {
  if (tensor.elements() == 0) return;
  const int64_t channels = tensor.rank() == 0 ? 1 : tensor.shape.back();
  const Surface surface = {tensor.elements() / channels, channels};
  const int64_t block = CeilDiv(kElementsPerTask, channels);
  threads.ParallelFor(CeilDiv(surface.pixels, block), [&](int64_t task, int /*thread*/) {
    ForEachTexel(surface, {task * block, std::min((task + 1) * block, surface.pixels)}, move);
  });
}

// Rounding is tolerable only while the largest numbers keep all of a half's digits.
bool SuitsHalves(std::span<const float> numbers, bool tolerates_rounding) {
  float peak = 0;
  for (float number : numbers) {
    if (!tolerates_rounding && static_cast<float>(Eigen::half(number)) != number) return false;
    peak = std::max(peak, std::abs(number));
  }
  return peak >= 0x1p-6F && peak <= kLargestHalf;
}

}  // namespace

void ReadNumbers(const TensorView& tensor, int64_t first, std::span<float> numbers) {
  const Quantization& table = tensor.quantization();
  if (tensor.type() != DataType::kInt4 && !table.per_channel()) {
    const auto zero = static_cast<float>(table.zero_point());
    return VisitElements(tensor, [&](const auto* elements) {
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = AsNumber(elements[first + i], zero);
    });
  }
  const int64_t run = table.block_size != 0 ? table.block_size
                      : table.per_channel() ? tensor.shape.Product(table.axis + 1, tensor.rank())
                                            : tensor.elements();
  const int64_t groups = std::max<int64_t>(std::ssize(table.scales), 1);
  for (int64_t i = 0; i < std::ssize(numbers); ++i) {
    numbers[i] = static_cast<float>(reference::LoadInt64(tensor, first + i) -
                                    table.zero_point((first + i) / run % groups));
  }
}

void ToTexels(const TensorView& tensor, float* texels, ThreadPool& threads) {
  const auto zero = static_cast<float>(tensor.quantization().zero_point());
  VisitElements(tensor, [&](const auto* elements) {
    ForEachTexel(tensor, threads, [=](int64_t element, int64_t texel, int64_t lanes) {
      for (int64_t lane = 0; lane < 4; ++lane) {
        texels[4 * texel + lane] = lane < lanes ? AsNumber(elements[element + lane], zero) : 0;
      }
    });
  });
}

void FromTexels(const float* texels, const TensorView& tensor, ThreadPool& threads) {
  const auto zero = static_cast<float>(tensor.quantization().zero_point());
  VisitElements(tensor, [&]<typename T>(T* elements) {
    ForEachTexel(tensor, threads, [=](int64_t element, int64_t texel, int64_t lanes) {
      for (int64_t lane = 0; lane < lanes; ++lane) {
        elements[element + lane] = AsElement<T>(texels[4 * texel + lane], zero);
      }
    });
  });
}

Result<PackedConstant> PackConstant(const Surface& surface, bool may_be_half) {
  const int64_t count = surface.pixels * surface.channels;
  BATON_ASSIGN_OR_RETURN(const Buffer row_major, Buffer::Allocate(count * 4));
  const std::span numbers(row_major.as<float>(), count);
  surface.fill(numbers);

  const bool is_half = may_be_half && count >= kLeastElementsForHalves &&
                       SuitsHalves(numbers, surface.tolerates_half);
  BATON_ASSIGN_OR_RETURN(Buffer packed, Buffer::Allocate(surface.texels() * (is_half ? 8 : 16)));
  const auto pack = [&]<typename T>(T* texels) {
    ForEachTexel(surface, {0, surface.pixels}, [&](int64_t element, int64_t texel, int64_t lanes) {
      for (int64_t lane = 0; lane < lanes; ++lane)
        texels[4 * texel + lane] = T(numbers[element + lane]);
    });
  };
  is_half ? pack(packed.as<Eigen::half>()) : pack(packed.as<float>());
  return PackedConstant{std::move(packed), is_half};
}

}  // namespace baton::gpu
