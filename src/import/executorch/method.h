// One of a program's methods, as the file has it: instructions that read and rewrite slots.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/bytes.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "import/executorch/xnnpack/payload.h"

namespace baton::executorch {

class File;
struct Operator;
namespace wire {
struct Method;
}

// Where the exporter planned a tensor's first byte. Tensors that share it at one time are aliases.
struct Place {
  int64_t arena;
  int64_t offset;

  friend auto operator<=>(const Place&, const Place&) = default;
};

struct TensorSlot {
  enum class Extent { kStatic, kBounded, kUnbounded };

  // A constant has its elements, and so may a buffer. They are in row-major order, whatever the
  // `order`. The shape is an upper bound, unless the `extent` is static.
  TensorInfo info = {};
  Extent extent = Extent::kStatic;
  Shape order = {};  // The axes as ExecuTorch keeps them in memory, the outermost first.
  std::optional<Place> place = {};

  int64_t bytes() const;
};

// The index of a slot. Only lists of tensors may hold kNoSlot, which stands for None.
using SlotId = int;
inline constexpr SlotId kNoSlot = -1;

// None, or a value that is written in the program.
using Literal = std::variant<std::monostate, bool, int64_t, double, std::string_view>;
// No list holds another.
using Slot = std::variant<Literal, TensorSlot, std::vector<SlotId>>;

struct Instruction {
  enum class Kind { kKernel, kDelegate, kMove, kJumpIfFalse, kFree };

  Kind kind = Kind::kFree;
  std::vector<SlotId> inputs = {};
  std::vector<SlotId> outputs = {};                      // None of them is a list.
  const Operator* op = nullptr;                          // Of a kernel.
  std::shared_ptr<const xnnpack::Payload> payload = {};  // Of a delegate.
  int destination = 0;                                   // Of a jump. It has not been checked.
};

// Every slot that it names exists.
struct Method {
  std::string name = {};
  std::vector<Slot> slots = {};
  std::vector<SlotId> inputs = {};
  std::vector<SlotId> outputs = {};
  std::vector<Instruction> instructions = {};
  // The arena whose buffers it shares with the other methods.
  std::optional<int64_t> shared_arena = {};
};

// Refuses loops, and lists all the backends or operators that the program needs and Baton lacks.
Status CheckSupport(const File& file);

// The program must have passed that check.
Result<Method> ReadMethod(File& file, const wire::Method& source);

}  // namespace baton::executorch
