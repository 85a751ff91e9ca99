// Cuts arrays into pieces that fit in VTCM together with what they are made from.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/memory_budget.h"
#include "baton/status.h"
#include "delegates/htp/compiler/network.h"

namespace baton::htp {

// One operation, on a box of its outputs.
struct Task {
  const Operation* operation;
  Box outputs;
};

// A stretch of an array's elements, such as some rows of an image. Since it is a stretch, it is
// one under any shape that a reader gives the array.
struct Piece {
  int array;
  Range indices;
  Box box;  // In the shape that its writers see.
  std::vector<Task> tasks = {};
};

class Tiling {
 public:
  // A task's operands take about `target` bytes, and never more than `limit`, within which each
  // operation's smallest tile fits. It points into the network.
  static Result<Tiling> Of(const Network& network, int64_t target, int64_t limit);

  // An array's are together and in order, and come after those of the arrays that it is made from.
  const std::vector<Piece>& pieces() const { return pieces_; }
  // It is empty for an input or a constant.
  Range PiecesOf(int array) const { return pieces_of_[array]; }
  // Those between the first and the last element that a task reads of one operand.
  Range PiecesUnder(const Task& task, const Read& read) const;

 private:
  std::vector<Piece> pieces_;
  std::vector<Range> pieces_of_;
  std::shared_ptr<const std::vector<MemoryCharge>> charges_;
};

}  // namespace baton::htp
