// The compiler's own form of a partition. An operation says which inputs each output needs, and
// that is all that the later stages know of it: they tile, order and place any kernel alike.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "delegates/htp/compiler/box.h"
#include "delegates/htp/compiler/spans.h"
#include "delegates/htp/executor/format.h"

namespace baton::htp {

// Elements in row-major order. It has no shape of its own, so a reshape is no work.
struct Array {
  Element element;
  int64_t elements;
  // Of a constant: writes its elements over zeros. Validation never calls it, and so packs nothing.
  std::function<void(std::byte*)> fill = {};

  int64_t element_bytes() const { return static_cast<int64_t>(element); }
  int64_t bytes() const { return elements * element_bytes(); }
};

// An array, seen with some shape.
struct Value {
  static constexpr int kAbsent = -1;

  int array = kAbsent;
  Dims shape = {};

  bool present() const { return array != kAbsent; }
  // The new shape has as many elements.
  Value As(const Dims& other) const { return {array, other}; }

  friend auto operator<=>(const Value&, const Value&) = default;
};

// Along one axis of an input, the positions that output position i needs: `extent` of them from
// i / divisor * stride + offset on, or else its span.
struct Access {
  static constexpr int kFixed = -1;

  int follows = kFixed;  // The output's axis that i counts along. If there is none, i is 0.
  int64_t offset = 0;
  int64_t extent = 1;
  int64_t stride = 1;
  int64_t divisor = 1;
  std::shared_ptr<const Spans> spans = {};

  static Access Along(int axis) noexcept { return {.follows = axis}; }
  static Access Whole(int64_t size) { return {.extent = size}; }

  // From the first to the last that a box of outputs needs.
  Range Needs(const Box& outputs) const;

  friend bool operator==(const Access&, const Access&) = default;
};

inline const std::array<Access, kRank> kSamePosition = {Access::Along(0), Access::Along(1),
                                                        Access::Along(2), Access::Along(3)};

struct Read {
  Value value = {};
  std::array<Access, kRank> axes = kSamePosition;
  // What lies outside the value. It is there in VTCM, so that no kernel has a case for borders.
  int32_t padding = 0;
  // Where the operand's position 0 lies in the value, when it is a part of that.
  Dims shift = {};
  // The kernel needs each pixel of a row to start where the one before it ends.
  bool packed = false;

  // All of it for each output.
  static Read Whole(const Value& value);
  // By the output's position, except along the axes where it has size 1.
  static Read Broadcast(const Value& value);

  // In the operand's positions, which are those that the kernel sees as origins.
  Box Needs(const Box& outputs) const;
};

// A kCopy is a slice, a pad, or one part of a concatenation: its one read has kSamePosition.
struct Operation {
  Opcode opcode;
  Parameters parameters = {};
  std::vector<Read> reads = {};  // One with no value is an absent input.
  Value result = {};
  // The part of the result that it writes, or all if this is left empty. The operation counts its
  // outputs' positions from that part's corner. All who write one array see it with one shape.
  Box part = {};
  // A tile's channels start at a multiple of this. If it is above 1, the reads that follow the
  // channels and not the width are weights, which are streamed past the other inputs.
  int64_t granule = 1;
  int layer = 0;

  Box outputs() const { return {.size = part.size}; }
};

struct Boundary {
  Port port;  // Without its address.
  int array;
};

struct Network {
  std::vector<Array> arrays = {};
  // Each comes after all that write what it reads.
  std::vector<Operation> operations = {};
  std::vector<Boundary> boundaries = {};
  // For each layer, the partition's nodes that it computes.
  std::vector<std::vector<int>> layers = {};

  // The VTCM that a box of a value takes.
  int64_t BlockBytes(const Value& value, const Dims& size) const;
  // That which an operation's inputs take, for a box of its outputs.
  int64_t InputBytes(const Operation& operation, const Box& outputs) const;
  // That which its smallest tiles take, with their inputs.
  int64_t LeastBytes(const Operation& operation) const;
};

}  // namespace baton::htp
