// What a partition is lowered to. Nothing here belongs to one API.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/arithmetic.h"
#include "delegates/gpu/common/device.h"
#include "graph/attributes.h"

namespace baton::gpu {

enum class Function {
#define FUNCTION(name, code, value) name = (code),
#include "delegates/gpu/shaders/functions.table"
#undef FUNCTION
};

// An index into Plan::surfaces.
using SurfaceId = int;
inline constexpr SurfaceId kNoSurface = -1;

// A tensor's memory. Tensors that differ only in how their pixels are divided into axes share one.
struct Surface {
  int64_t pixels = 0;
  int64_t channels = 0;
  // Whether it may be stored as halves. A constant is also if that changes none of its numbers.
  bool tolerates_half = false;
  // It may be beyond the range of a half, and so may what follows from it.
  bool is_wide = false;
  // A constant's numbers, in row-major order, into zeroed memory. Validation never calls it.
  std::function<void(std::span<float>)> fill = {};

  int64_t slices() const { return CeilDiv(channels, 4); }
  int64_t texels() const { return pixels * slices(); }
};

// One elementwise operation on a kernel's result:
//   round(clamp(function(value * value_scale, operand * operand_scale) * result_scale))
struct Slot {
  // What the second operand is. The last three are surfaces, named for which pixels they have.
  enum class Operand { kNumber, kSelf, kEachPixel, kOnePixel, kSomePixels };

  Function function = Function::kIdentity;
  float value_scale = 1;
  Operand operand = Operand::kNumber;
  float operand_scale = 1;  // Or the number itself.
  SurfaceId surface = kNoSurface;
  // A divisor and a length for each of two runs of the result's axes that the operand has too.
  std::array<int64_t, 4> runs = {1, 1, 1, 1};
  bool splats = false;  // The operand has one channel, for all of the result's.
  bool swaps = false;   // It is the function's first operand.
  float result_scale = 1;
  Clamp bounds = {};
  bool rounds = false;
};

inline constexpr int kMaxSlots = 4;
inline constexpr int kOptionCount = kSpecializationCount - 1 - kMaxSlots;

// One of a shader's INTS or FLOATS.
using Argument = std::array<int32_t, 4>;
Argument Ints(int64_t x, int64_t y = 0, int64_t z = 0, int64_t w = 0);
Argument Floats(float x, float y = 0, float z = 0, float w = 0);

struct Kernel {
  std::string_view shader = {};
  std::vector<SurfaceId> inputs = {};
  std::array<int32_t, kOptionCount> options = {};
  std::vector<Argument> arguments = {};
  Extent grid = {};
  int64_t steps_per_item = 1;  // Roughly, to tell whether it is worth tuning.
  std::vector<Slot> slots = {};
  SurfaceId output = kNoSurface;
  std::vector<int> nodes = {};          // Of the partition, in ascending order.
  std::vector<int> rounded_nodes = {};  // Those of them whose results it quantizes.

  // With the slots' operands.
  std::vector<SurfaceId> reads() const;
};

// The shader that only applies its slots to its input.
inline constexpr std::string_view kElementwiseShader = "elementwise";

struct Plan {
  std::vector<Surface> surfaces = {};
  // In the order in which they run. Each surface is written by one.
  std::vector<Kernel> kernels = {};
  // Those of the partition's inputs and outputs. One may be several of them.
  std::vector<SurfaceId> inputs = {};
  std::vector<SurfaceId> outputs = {};
};

}  // namespace baton::gpu
