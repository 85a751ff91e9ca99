#include "delegates/htp/compiler/spans.h"

#include <algorithm>

namespace baton::htp {
namespace {

Range HullOfBoth(Range a, Range b) { return {std::min(a.begin, b.begin), std::max(a.end, b.end)}; }

}  // namespace

void Spans::JoinLeaves() {
  for (int64_t i = size() - 1; i > 0; --i) tree_[i] = HullOfBoth(tree_[2 * i], tree_[2 * i + 1]);
}

Range Spans::Hull(Range positions) const {
  int64_t low = size() + positions.begin;
  int64_t high = size() + positions.end;
  Range hull = tree_[low];
  for (; low < high; low /= 2, high /= 2) {
    if (low % 2 == 1) hull = HullOfBoth(hull, tree_[low++]);
    if (high % 2 == 1) hull = HullOfBoth(hull, tree_[--high]);
  }
  return hull;
}

}  // namespace baton::htp
