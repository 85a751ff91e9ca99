// Commands with their addresses, on the way to a context binary.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "delegates/htp/compiler/network.h"

namespace baton::htp {

// Transfers that do not touch each other's targets, or else one task's command.
struct Step {
  std::vector<Command> commands;
  const Operation* operation = nullptr;  // Of the task.
};

struct Traffic {
  int64_t filled = 0;   // Bytes from DDR into VTCM, weights included.
  int64_t spilled = 0;  // Bytes from VTCM out to DDR, outputs included.
};

struct Schedule {
  // Running them in this order gives the result.
  std::vector<Step> steps = {};
  std::vector<Port> ports = {};
  std::map<int, int64_t> constants = {};  // From an array to its address.
  int64_t vtcm_bytes = 0;
  int64_t ddr_bytes = 0;
  int64_t constant_bytes = 0;
  Traffic traffic = {};
};

// All of some row-major elements at an address, of which the first is position `box.begin`.
View DenseView(Space space, int64_t address, Element element, const Box& box);

// The positions that a view holds.
Box BoxOf(const View& view);

// Some of them.
View PartOf(View view, const Box& box);

// The same elements at other positions.
View MovedTo(View view, const Dims& origin);

int64_t BytesOf(const View& view);

}  // namespace baton::htp
