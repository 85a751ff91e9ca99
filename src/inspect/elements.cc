#include "inspect/elements.h"

#include <cmath>
#include <limits>
#include <type_traits>

#include <Eigen/Core>

namespace baton {
namespace {

// Calls `visit` with a zero of the C++ type of one number, if `type` holds numbers.
template <typename Visitor>
void VisitNumber(DataType type, Visitor visit) {
  // clang-format off
  switch (type) {
    case DataType::kFloat32: case DataType::kComplex64: return visit(float{});
    case DataType::kFloat64: case DataType::kComplex128: return visit(double{});
    case DataType::kFloat16: return visit(Eigen::half{});
    case DataType::kBfloat16: return visit(Eigen::bfloat16{});
    case DataType::kInt8: return visit(int8_t{});
    case DataType::kInt16: return visit(int16_t{});
    case DataType::kInt32: return visit(int32_t{});
    case DataType::kInt64: return visit(int64_t{});
    case DataType::kUint8: case DataType::kBool: return visit(uint8_t{});
    case DataType::kUint16: return visit(uint16_t{});
    case DataType::kUint32: return visit(uint32_t{});
    case DataType::kUint64: return visit(uint64_t{});
    case DataType::kInt4: case DataType::kString: case DataType::kResource: return;
  }
  // clang-format on
}

template <typename T>
T Nearest(double value) {
  if constexpr (std::is_integral_v<T>) {
    using Limits = std::numeric_limits<T>;
    if (std::isnan(value)) return 0;
    if (value <= static_cast<double>(Limits::min())) return Limits::min();
    if (value >= static_cast<double>(Limits::max())) return Limits::max();
    return static_cast<T>(std::nearbyint(value));
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace

Elements::Elements(DataType type, std::span<std::byte> bytes, float scale, int32_t zero_point)
    : type_(type), bytes_(bytes), scale_(scale), zero_point_(zero_point) {
  VisitNumber(type, [&]<typename T>(T) {
    size_ = static_cast<int64_t>(bytes.size() / sizeof(T));
    integral_ = std::is_integral_v<T>;
  });
}

double Elements::Get(int64_t index) const {
  double value = 0;
  VisitNumber(type_, [&]<typename T>(T) {
    value = static_cast<double>(reinterpret_cast<const T*>(bytes_.data())[index]);
  });
  return quantized() ? (value - zero_point_) * scale_ : value;
}

void Elements::Set(int64_t index, double value) const {
  if (quantized()) value = std::nearbyint(value / scale_) + zero_point_;
  if (type_ == DataType::kBool) value = value != 0 ? 1 : 0;
  VisitNumber(type_, [&]<typename T>(T) {
    reinterpret_cast<T*>(bytes_.data())[index] = Nearest<T>(value);
  });
}

}  // namespace baton
