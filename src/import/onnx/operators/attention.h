// What the standard attention operators share with ONNX Runtime's.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "import/onnx/operators/common.h"

namespace baton::onnx {

// The score of a key that a query may not see.
inline constexpr double kBarred = -std::numeric_limits<double>::infinity();
// What to add to scores so that the keys marked true do not count.
inline Value Barring(Value barred) {
  return Select(barred, Scalar(barred.builder(), kBarred, DataType::kFloat32), 0);
}

// From [batch, steps, heads * size] to [batch, heads, steps, size], and back.
Value SplitHeads(Value x, const ir::Term& heads);
Value JoinHeads(Value x);
// An attribute that counts heads.
int64_t ReadHeads(Call& n, std::string_view name);

// By the node's softcap, if it has one.
Value Capped(Call& n, Value scores);

struct Rotation {
  Value cos;  // Both are [batch, steps, pairs].
  Value sin;
  bool interleaved;  // The two elements of a pair are neighbours, and not in separate halves.
};

// Turns the first pairs of each head. Any elements beyond those stay as they are.
Value Rotate(Value x, const Rotation& rotation);

}  // namespace baton::onnx
