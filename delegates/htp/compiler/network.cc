#include "delegates/htp/compiler/network.h"

#include <algorithm>

namespace baton::htp {

Range Access::Needs(const Box& outputs) const {
  const Range along = follows == kFixed ? Range{0, 1} : outputs.along(follows);
  if (spans != nullptr) return spans->Hull(along);
  const int64_t first = along.begin / divisor * stride + offset;
  const int64_t last = (along.end - 1) / divisor * stride + offset;
  return {std::min(first, last), std::max(first, last) + extent};
}

Read Read::Whole(const Value& value) {
  Read read = {value};
  for (int axis = 0; axis < kRank; ++axis) read.axes[axis] = Access::Whole(value.shape[axis]);
  return read;
}

Read Read::Broadcast(const Value& value) {
  Read read = {value};
  for (int axis = 0; axis < kRank; ++axis) {
    if (value.shape[axis] == 1) read.axes[axis] = Access::Whole(1);
  }
  return read;
}

Box Read::Needs(const Box& outputs) const {
  Box box;
  for (int axis = 0; axis < kRank; ++axis) box = box.With(axis, axes[axis].Needs(outputs));
  return box;
}

int64_t Network::BlockBytes(const Value& value, const Dims& size) const {
  // Windows may be dilated far beyond their input, and their sizes' product must not wrap.
  int64_t bytes = arrays[value.array].element_bytes();
  for (int64_t length : size) {
    bytes = std::min<int64_t>(bytes * std::min<int64_t>(length, kMostBytes), kMostBytes);
  }
  return RoundUp(bytes, kVectorBytes) + kVectorBytes;
}

int64_t Network::InputBytes(const Operation& operation, const Box& outputs) const {
  int64_t bytes = 0;
  for (const Read& read : operation.reads) {
    if (read.value.present()) bytes += BlockBytes(read.value, read.Needs(outputs).size);
  }
  return bytes;
}

int64_t Network::LeastBytes(const Operation& operation) const {
  const Box tile = {.size = {1, 1, 1, std::min(operation.granule, operation.part.size[kChannels])}};
  int64_t bytes = BlockBytes(operation.result, tile.size);
  for (const Read& read : operation.reads) {
    if (!read.value.present()) continue;
    // The first tile is like any other, except in the spans that it happens to have.
    Dims size = read.Needs(tile).size;
    for (int axis = 0; axis < kRank; ++axis) {
      const Access& access = read.axes[axis];
      if (access.spans == nullptr) continue;
      const int64_t step = tile.size[access.follows];
      for (int64_t i = 0, end = operation.part.size[access.follows]; i < end; i += step) {
        const Box other = tile.With(access.follows, {i, std::min(i + step, end)});
        size[axis] = std::max(size[axis], access.Needs(other).size());
      }
    }
    bytes += BlockBytes(read.value, size);
  }
  return bytes;
}

}  // namespace baton::htp
