// Single entries of a list of sizes. A list that varies by run is mostly put together from
// constants and parts of shapes, so much can still be known of it.
#pragma once

#include <cstdint>
#include <optional>

#include "builder/builder.h"

namespace baton::ir {

// An entry's number, if it is the same in every run.
std::optional<int64_t> KnownEntry(Value list, int64_t index);
// An int64 vector of one element, which is a constant if the entry is known.
Value Entry(Value list, int64_t index);
// Whether the entry was taken from that axis of the shape of x.
bool IsSizeOf(Value list, int64_t index, Value x, int axis);

// What is known of a tensor whose shape is the list.
Outline OutlineFrom(Value list);

}  // namespace baton::ir
