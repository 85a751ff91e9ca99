#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "graph/ops/combiner.h"

namespace baton::reference {

// On elements as they are stored, as in TFLite. Integers wrap.
template <typename T>
T Combine(Combiner function, T a, T b) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  switch (function) {
    case Combiner::kAdd:
      return static_cast<T>(static_cast<Wide>(a) + static_cast<Wide>(b));
    case Combiner::kMultiply:
      return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b));
    case Combiner::kMinimum:
      return std::min(a, b);
    case Combiner::kMaximum:
      return std::max(a, b);
    case Combiner::kAll:
      return a != 0 && b != 0 ? 1 : 0;
    case Combiner::kAny:
      break;
  }
  return a != 0 || b != 0 ? 1 : 0;
}

// Calls `body` with a zero of the type that stores the elements of one of kCombinableTypes.
template <typename Body>
auto WithCombinableType(DataType type, Body body) {
  // clang-format off
  switch (type) {
    case DataType::kFloat32: return body(float{});
    case DataType::kFloat64: return body(double{});
    case DataType::kInt8: return body(int8_t{});
    case DataType::kInt16: return body(int16_t{});
    case DataType::kInt32: return body(int32_t{});
    case DataType::kInt64: return body(int64_t{});
    case DataType::kUint16: return body(uint16_t{});
    case DataType::kUint32: return body(uint32_t{});
    case DataType::kUint64: return body(uint64_t{});
    default: return body(uint8_t{});
  }
  // clang-format on
}

}  // namespace baton::reference
