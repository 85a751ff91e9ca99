#pragma once

#include "graph/types.h"

namespace baton {

// How a window's reduction or a scatter makes one element of two.
enum class Combiner { kAdd, kMultiply, kMinimum, kMaximum, kAll, kAny };

inline constexpr TypeSet kCombinableTypes =
    kRealTypes | kIndexTypes |
    TypeSet{DataType::kFloat64, DataType::kUint16, DataType::kUint32, DataType::kUint64,
            DataType::kBool};

}  // namespace baton
