// Looks for the smallest sets of nodes that an interpreter's backends get wrong.
#pragma once

#include <span>
#include <vector>

#include "inspect/diagnosis/referee.h"

namespace baton {

struct Finding {
  int graph;
  int backend;  // An accelerator's index, or kHost.
  NodeList nodes;
  int culprit;  // The one of them whose result is wrong.
  Fault fault;
};

struct Examination {
  std::vector<Finding> findings = {};  // By graph, and then by node.
  int checked_nodes = 0;
  int unchecked_nodes = 0;
};

enum class Suspects { kAccelerators, kAllBackends };

// Tries each node alone, then the nodes of each fused kernel, and then each partition, as it is
// placed. It stops at the first of those that finds anything, since the next would repeat that.
Result<Examination> Examine(Interpreter::Impl& interpreter, std::span<const Recording> recordings,
                            Suspects suspects);

Referee RefereeOf(const Environment& environment, const Recording& recording, int backend);

}  // namespace baton
