#pragma once

#include <compare>
#include <map>
#include <string>

namespace baton {

// One of a graph's nodes on one of an interpreter's accelerators, or else all nodes on it.
struct Assignment {
  static constexpr int kAll = -1;

  int accelerator = 0;
  int graph = kAll;
  int node = kAll;

  friend auto operator<=>(const Assignment&, const Assignment&) = default;
};

// What accelerators are not to be given, whatever they say of it, and why.
using Exclusions = std::map<Assignment, std::string>;

}  // namespace baton
