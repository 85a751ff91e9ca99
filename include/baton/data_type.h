#pragma once

#include <complex>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "baton/export.h"

namespace baton {

// The type of a tensor's elements.
enum class DataType {
  kFloat32 = 0,
  kFloat16 = 1,
  kInt32 = 2,
  kUint8 = 3,
  kInt64 = 4,
  kString = 5,  // Each element is a std::string_view.
  kBool = 6,
  kInt16 = 7,
  kComplex64 = 8,
  kInt8 = 9,
  kFloat64 = 10,
  kComplex128 = 11,
  kUint64 = 12,
  kResource = 13,  // A handle to a variable or a hash table.
  kUint32 = 15,
  kUint16 = 16,
  kInt4 = 17,  // Two to a byte, the low half first.
  kBfloat16 = 18,
};

// The type's name as NumPy spells it: "float32", "uint8". The text is static.
BATON_API std::string_view Name(DataType type);

// The DataType whose elements are T.
template <typename T>
constexpr DataType DataTypeOf() {
  using U = std::remove_const_t<T>;
  // clang-format off
  if constexpr (std::is_same_v<U, float>) return DataType::kFloat32;
  else if constexpr (std::is_same_v<U, double>) return DataType::kFloat64;
  else if constexpr (std::is_same_v<U, int8_t>) return DataType::kInt8;
  else if constexpr (std::is_same_v<U, int16_t>) return DataType::kInt16;
  else if constexpr (std::is_same_v<U, int32_t>) return DataType::kInt32;
  else if constexpr (std::is_same_v<U, int64_t>) return DataType::kInt64;
  else if constexpr (std::is_same_v<U, uint8_t>) return DataType::kUint8;
  else if constexpr (std::is_same_v<U, uint16_t>) return DataType::kUint16;
  else if constexpr (std::is_same_v<U, uint32_t>) return DataType::kUint32;
  else if constexpr (std::is_same_v<U, uint64_t>) return DataType::kUint64;
  else if constexpr (std::is_same_v<U, bool>) return DataType::kBool;
  else if constexpr (std::is_same_v<U, std::complex<float>>) return DataType::kComplex64;
  else if constexpr (std::is_same_v<U, std::complex<double>>) return DataType::kComplex128;
  else if constexpr (std::is_same_v<U, std::string_view>) return DataType::kString;
  else static_assert(sizeof(U) == 0, "no DataType has elements of this type");
  // clang-format on
}

}  // namespace baton
