#include "runtime/delegation/fallback.h"

#include <algorithm>
#include <string>

#include "base/errors.h"

namespace baton {
namespace {

constexpr int kMaxWarnings = 5;

// As "opencl: its reason; htp: its reason".
std::string ListRefusals(const NodePlacement& node, const Backends& backends) {
  std::string list;
  for (int i = 0; i < std::ssize(node.refusals); ++i) {
    list += Text(i == 0 ? "" : "; ", backends.accelerator(i).name(), ": ", node.refusals[i]);
  }
  return list;
}

void WarnIfIdle(int accelerator, const Graph& graph, std::span<const NodePlacement> nodes,
                const Backends& backends, const Logger& log) {
  if (backends.exclusions().contains({accelerator}) ||
      std::ranges::count(nodes, accelerator, &NodePlacement::backend) > 0) {
    return;
  }
  const auto refused = std::ranges::find_if(nodes, [&](const NodePlacement& node) {
    return node.standing == Standing::kFree && std::ssize(node.refusals) > accelerator;
  });
  if (refused == nodes.end() || refused->after_failure) return;
  log(LogLevel::kWarning, Text(backends.accelerator(accelerator).name(), " takes no node; for ",
                               DescribeNode(graph, graph.nodes[refused - nodes.begin()]), ": ",
                               refused->refusals[accelerator]));
}

}  // namespace

Status ForbidFallback(const Graph& graph, std::span<const NodePlacement> nodes,
                      const Backends& backends) {
  std::string list;
  int64_t count = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    const NodePlacement& node = nodes[i];
    if (node.refusals.empty() || (node.backend != kHost && !node.after_failure)) continue;
    list += Text("\n  ", DescribeNode(graph, graph.nodes[i]), ": ", ListRefusals(node, backends));
    ++count;
  }
  if (count == 0) return {};
  return Unimplemented("fallback is off, but ", Counted(count, "node"), " would need it:", list);
}

void WarnOfFallback(const Graph& graph, int graph_index, std::span<const NodePlacement> nodes,
                    const Backends& backends, const Logger& log) {
  const std::string where = graph_index == 0 ? "" : Text("subgraph ", graph_index, ": ");
  int64_t moved = 0;
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i].after_failure || ++moved > kMaxWarnings) continue;
    log(LogLevel::kWarning,
        Text(where, "moved ", DescribeNode(graph, graph.nodes[i]), " to ",
             backends.delegate(nodes[i].backend)->name(), "; ", ListRefusals(nodes[i], backends)));
  }
  if (moved > kMaxWarnings) {
    log(LogLevel::kWarning, Text(where, "moved ", Counted(moved - kMaxWarnings, "more node")));
  }
  // A loop's condition often has nothing for an accelerator.
  for (int i = 0; graph_index == 0 && i < backends.accelerator_count(); ++i) {
    WarnIfIdle(i, graph, nodes, backends, log);
  }
}

}  // namespace baton
