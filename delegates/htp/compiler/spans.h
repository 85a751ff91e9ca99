#pragma once

#include <cstdint>
#include <vector>

#include "base/arithmetic.h"

namespace baton::htp {

// For each position along an axis of an output, the range of an input that it needs.
class Spans {
 public:
  template <typename SpanOf>
  Spans(int64_t positions, SpanOf span_of) : tree_(2 * positions) {
    for (int64_t i = 0; i < positions; ++i) tree_[positions + i] = span_of(i);
    JoinLeaves();
  }

  int64_t size() const { return std::ssize(tree_) / 2; }

  // From the first to the last that some positions need. It takes logarithmic time, since the
  // search for each tile's size asks about long stretches.
  Range Hull(Range positions) const;

 private:
  void JoinLeaves();

  // Entry i is the hull of entries 2i and 2i + 1. The second half is the spans themselves.
  std::vector<Range> tree_;
};

}  // namespace baton::htp
