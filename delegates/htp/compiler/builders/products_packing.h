// Lays weights out in the blocks of executor/kernels/products.h.
#pragma once

#include <cstdint>
#include <vector>

#include "delegates/htp/compiler/builders/products_filter.h"

namespace baton::htp {

// What the node says of one channel of a filter's outputs.
struct ChannelTerms {
  Scale scale;
  int64_t bias;
  int32_t zero_point;  // Of its weights.
  int32_t centre;      // What is subtracted from them to pack them.

  int32_t offset() const { return centre - zero_point; }
};

// Some of a filter's products, which one operation sums.
struct FilterSlice {
  Range rows;  // Of taps.
  Range inputs;
  bool joins_taps;
  bool has_bias;
};

// As kS32 [matrices, 1, blocks, words of a block].
Value PackWeights(Builder& builder, const Filter& filter, const FilterSlice& slice,
                  const std::vector<ChannelTerms>& terms);

}  // namespace baton::htp
