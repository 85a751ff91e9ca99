// The inner loop of products.h: a few pixels by a few vectors of channels, summed in registers.
#pragma once

#include "delegates/htp/executor/kernels/products.h"
#include "delegates/htp/executor/vector.h"

namespace baton::htp::BATON_HTP_ISA {

// With their operands these sums fill 32 registers, or the 16 that narrow vectors come with.
inline constexpr int kTilePixels = kLanes >= 16 ? 8 : 4;
inline constexpr int kTileVectors = Min(2, kBlockChannels / kLanes);
inline constexpr int kStripChannels = kTileVectors * kLanes;

// Of one pixel.
using StripSums = Ints[kTileVectors];

// Where a window's runs lie, in bytes from a pixel's address.
struct Runs {
  uint32_t first;
  int32_t rows;
  uint32_t row_stride;
  int32_t columns;
  uint32_t column_stride;
  int32_t groups;  // In each.

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (int32_t row = 0; row < rows; ++row) {
      for (int32_t column = 0; column < columns; ++column) {
        visit(first + row * row_stride + column * column_stride);
      }
    }
  }
};

// Each of these adds the products of one group to a vector of a tile's sums.
struct ByteGroups {
  static Ints Add(Ints sums, const uint8_t* x, int /*vector*/, Ints weights) {
    return DotBytes(sums, Splat(ReadAs<int32_t>(x)), weights);
  }
};

struct ShortGroups {
  static Ints Add(Ints sums, const uint8_t* x, int /*vector*/, Ints weights) {
    return DotShorts(sums, Splat(ReadAs<int32_t>(x)), weights);
  }
};

// For groups that start at whole words. Hexagon has to read any other byte by byte.
template <typename Groups>
struct AlignedGroups {
  static Ints Add(Ints sums, const uint8_t* x, int vector, Ints weights) {
    const void* word = __builtin_assume_aligned(x, kWordBytes);
    return Groups::Add(sums, static_cast<const uint8_t*>(word), vector, weights);
  }
};

template <typename T>
struct OwnChannels {
  static Ints Add(Ints sums, const uint8_t* x, int vector, Ints weights) {
    return DotShorts(sums, Load(reinterpret_cast<const T*>(x) + vector * kLanes), weights);
  }
};

// `start` and `weights` point at the tile's first channel within rows of a block.
template <typename Groups, int kPixels, int kVectors>
void MultiplyTile(const Runs& runs, const uint8_t* const* windows, const int32_t* start,
                  const int32_t* weights, StripSums* result) {
  Ints sums[kVectors][kPixels];
  const auto for_each = [](auto visit) __attribute__((always_inline)) {
#pragma GCC unroll 8
    for (int p = 0; p < kPixels; ++p) {
#pragma GCC unroll 2
      for (int v = 0; v < kVectors; ++v) visit(v, p);
    }
  };
  for_each([&](int v, int p) { sums[v][p] = Load(start + v * kLanes); });

  // One flat loop, since compilers shuffle the sums between registers around nested ones.
  const size_t run_bytes = runs.groups * kWordBytes;
  size_t row = runs.first;
  size_t at = row;
  size_t end = at + run_bytes;
  for (int32_t rows = runs.rows, columns = runs.columns;;) {
    for_each([&](int v, int p) {
      sums[v][p] = Groups::Add(sums[v][p], windows[p] + at, v, Load(weights + v * kLanes));
    });
    weights += kBlockChannels;
    at += kWordBytes;
    if (at != end) [[likely]] {
      continue;
    }
    at += runs.column_stride - run_bytes;
    if (--columns == 0) {
      if (--rows == 0) break;
      columns = runs.columns;
      at = row += runs.row_stride;
    }
    end = at + run_bytes;
  }
  for_each([&](int v, int p) { result[p][v] = sums[v][p]; });
}

using TileFunction = decltype(&MultiplyTile<ByteGroups, 1, 1>);

template <typename Groups, int kVectors>
TileFunction TileOfVectors(int32_t pixels) {
  if (pixels > kTilePixels / 2) return MultiplyTile<Groups, kTilePixels, kVectors>;
  if (pixels > 1) return MultiplyTile<Groups, kTilePixels / 2, kVectors>;
  return MultiplyTile<Groups, 1, kVectors>;
}

// The smallest tile that covers so many pixels and channels, or else the largest.
template <typename Groups>
TileFunction ChooseTile(int32_t pixels, int32_t channels) {
  return channels > kLanes ? TileOfVectors<Groups, kTileVectors>(pixels)
                           : TileOfVectors<Groups, 1>(pixels);
}

}  // namespace baton::htp::BATON_HTP_ISA
