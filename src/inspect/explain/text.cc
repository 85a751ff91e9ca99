#include "base/text.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "baton/explain.h"
#include "inspect/amounts.h"
#include "inspect/explain/escape.h"
#include "inspect/work.h"

namespace baton {
namespace {

// Where lists are cut short.
constexpr size_t kMaxPartitions = 12;
constexpr size_t kMaxReasons = 20;
constexpr size_t kMaxOperators = 8;
constexpr size_t kMaxRanges = 8;

// Only none is 0.0%, and only all is 100.0%.
std::string Share(int64_t part, int64_t whole) {
  if (whole == 0) return "-";
  const double percent = 100 * static_cast<double>(part) / static_cast<double>(whole);
  if (part > 0 && percent < 0.1) return "<0.1%";
  return part < whole && percent > 99.9 ? ">99.9%" : Formatted("%.1f%%", percent);
}

// Ascending indices, as "0-4, 7, 9-12 and 30 more".
std::string Ranges(std::span<const int> indices) {
  std::string text;
  for (size_t ranges = 0; !indices.empty() && ranges < kMaxRanges; ++ranges) {
    size_t length = 1;
    while (length < indices.size() && indices[length] == indices[length - 1] + 1) ++length;
    text += Text(ranges == 0 ? "" : ", ", indices.front());
    if (length > 1) text += Text("-", indices[length - 1]);
    indices = indices.subspan(length);
  }
  return indices.empty() ? text : Text(text, " and ", indices.size(), " more");
}

using TextRow = std::vector<std::string>;

// `alignment` has an 'l' or an 'r' for each column.
std::string Tabulate(std::span<const TextRow> rows, std::string_view alignment,
                     std::string_view indent) {
  std::vector<size_t> widths(alignment.size());
  for (const TextRow& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    text += indent;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - row[i].size(), ' ');
      text += alignment[i] == 'l' ? Text(row[i], padding, "  ") : Text(padding, row[i], "  ");
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

// Some nodes that have `key` in common.
struct NodeGroup {
  std::string_view key;
  std::vector<int> nodes;
};

// The largest comes first. `key_of` returns null for a node that belongs to none.
std::vector<NodeGroup> GroupNodes(std::span<const int> nodes,
                                  const std::function<const std::string*(int)>& key_of) {
  std::vector<NodeGroup> groups;
  std::map<std::string_view, size_t> positions;
  for (int node : nodes) {
    const std::string* key = key_of(node);
    if (key == nullptr) continue;
    const auto [position, is_new] = positions.try_emplace(*key, groups.size());
    if (is_new) groups.push_back({*key, {}});
    groups[position->second].nodes.push_back(node);
  }
  std::ranges::stable_sort(groups, std::greater(),
                           [](const NodeGroup& group) { return group.nodes.size(); });
  return groups;
}

int64_t CountNodes(std::span<const NodeGroup> groups) {
  int64_t count = 0;
  for (const NodeGroup& group : groups) count += std::ssize(group.nodes);
  return count;
}

// Keeps the first `limit` groups, and returns a line about the others, if there were any.
std::string Shorten(std::vector<NodeGroup>& groups, size_t limit, std::string_view indent,
                    std::string_view noun) {
  if (groups.size() <= limit) return "";
  const std::span rest = std::span(groups).subspan(limit);
  std::string line = Text(indent, "and ", Counted(CountNodes(rest), "node"), " with ",
                          Counted(std::ssize(rest), Text("other ", noun)), "\n");
  groups.resize(limit);
  return line;
}

// Each function returns a paragraph that starts with an empty line, or nothing.
class GraphText {
 public:
  GraphText(const Explanation::Graph& graph, std::span<const std::string> backends)
      : graph_(graph), backends_(backends) {}

  std::string Summary(bool is_entry) const {
    const std::string start = Text(is_entry ? "The graph" : Text("\nSubgraph ", graph_.index),
                                   " has ", Counted(std::ssize(graph_.nodes), "node"));
    if (!graph_.prepared) {
      return Text(start, ". They have no backend yet, because ",
                  is_entry ? "its inputs have to be resized first.\n"
                           : "the shapes of its arguments are not known.\n");
    }
    return Text(start, ", ", Counted(std::ssize(graph_.partitions), "partition"),
                " and an arena of ", ScaledBytes(graph_.arena_bytes), ".\n", Shares(), Caveat(),
                Partitions());
  }

  std::string Refusals() const {
    std::vector<int> all(graph_.nodes.size());
    std::iota(all.begin(), all.end(), 0);
    std::string text;
    for (size_t backend = 0; backend < backends_.size(); ++backend) {
      std::vector<NodeGroup> reasons = GroupNodes(all, [&](int node) {
        const std::vector<Explanation::Refusal>& refusals = graph_.nodes[node].refusals;
        return backend < refusals.size() ? &refusals[backend].reason : nullptr;
      });
      if (reasons.empty()) continue;
      text += Text("\n", OneLine(backends_[backend]), " refused ",
                   Counted(CountNodes(reasons), "node"), ":\n");
      const std::string rest = Shorten(reasons, kMaxReasons, "\n  ", "reason");
      for (const auto& [reason, nodes] : reasons) {
        text += Text("\n  ", OneLine(reason), "\n", ByOperator(nodes));
      }
      text += rest;
    }
    return text;
  }

  // That the CPU takes what an accelerator refused goes without saying.
  std::string Answers() const {
    std::string text;
    for (const Explanation::Node& node : graph_.nodes) {
      const auto answer = [&](std::string_view backend, std::string_view verdict) {
        text +=
            Text("[", OneLine(backend), " Op Support]: ", OneLine(node.op), " | ", verdict, "\n");
      };
      for (const Explanation::Refusal& refusal : node.refusals) answer(refusal.backend, "False");
      if (node.partition || node.refusals.empty()) answer(node.backend, "True");
    }
    return graph_.prepared && !text.empty() ? Text("\n", text) : "";
  }

 private:
  std::string Shares() const {
    if (graph_.nodes.empty()) return "";
    std::map<std::string_view, int64_t> nodes;
    std::map<std::string_view, int64_t> work;
    int64_t all_work = 0;
    for (const Explanation::Node& node : graph_.nodes) {
      ++nodes[node.backend];
      AddWork(all_work, node.multiply_accumulates);
    }
    // Counted by partition, since a node may be split among backends.
    int64_t host_work = all_work;
    for (const Explanation::Partition& partition : graph_.partitions) {
      AddWork(work[partition.backend], partition.multiply_accumulates);
      host_work -= std::min(host_work, partition.multiply_accumulates);
    }
    std::vector<TextRow> rows = {{"Backend", "Nodes", "", "Arithmetic", ""}};
    const auto add_row = [&](std::string_view name, int64_t done) {
      rows.push_back({OneLine(name), Text(nodes[name]),
                      Share(nodes[name], std::ssize(graph_.nodes)), ScaledWork(done),
                      Share(done, all_work)});
    };
    for (const std::string& name : backends_) {
      add_row(name, &name == &backends_.back() ? host_work : work[name]);
    }
    if (nodes.contains(Explanation::kConstant)) add_row(Explanation::kConstant, 0);
    for (TextRow& row : rows) row.resize(all_work > 0 ? 5 : 3);
    return Text("\n", Tabulate(rows, "lrrrr", "  "));
  }

  std::string Caveat() const {
    const bool all_known = std::ranges::all_of(
        graph_.tensors, [](const Explanation::Tensor& tensor) { return tensor.shape.has_value(); });
    return all_known ? "" : "\nThat leaves out the arithmetic on shapes that depend on data.\n";
  }

  std::string Partitions() const {
    if (graph_.partitions.empty()) return "";
    std::vector<TextRow> rows = {{"Partition", "Backend", "Kernels", "In", "Out", "Nodes"}};
    int64_t in = 0;
    int64_t out = 0;
    for (const Explanation::Partition& partition : graph_.partitions) {
      in += partition.input_bytes;
      out += partition.output_bytes;
      if (rows.size() > kMaxPartitions) continue;
      rows.push_back({Text(rows.size() - 1), OneLine(partition.backend), Text(partition.kernels),
                      ScaledBytes(partition.input_bytes), ScaledBytes(partition.output_bytes),
                      Ranges(partition.nodes)});
    }
    const size_t rest = graph_.partitions.size() - (rows.size() - 1);
    return Text("\n", Tabulate(rows, "rlrrrl", "  "),
                rest == 0 ? "" : Text("  and ", rest, " more\n"), "\nIn each run, ",
                ScaledBytes(in + out), " cross between backends: ", ScaledBytes(in),
                " into partitions and ", ScaledBytes(out), " out.\n");
  }

  std::string ByOperator(std::span<const int> indices) const {
    constexpr std::string_view kIndent = "    ";
    std::vector<NodeGroup> operators =
        GroupNodes(indices, [this](int node) { return &graph_.nodes[node].op; });
    const std::string rest = Shorten(operators, kMaxOperators, kIndent, "operator");
    std::vector<TextRow> rows;
    for (const auto& [op, nodes] : operators) {
      const std::string& name = graph_.nodes[nodes.front()].name;
      rows.push_back({Text(nodes.size()), OneLine(op),
                      nodes.size() > 1 ? Text("nodes ", Ranges(nodes))
                                       : Text("node ", nodes.front(), " ", OneLine(Quoted(name)))});
    }
    return Tabulate(rows, "rll", kIndent) + rest;
  }

  const Explanation::Graph& graph_;
  std::span<const std::string> backends_;
};

}  // namespace

std::string ToText(const Explanation& explanation, bool each_node) {
  const auto describe = [&](const Explanation::Graph& graph) {
    const GraphText text(graph, explanation.backends);
    return Text(text.Summary(&graph == &explanation.entry), text.Refusals(),
                each_node ? text.Answers() : "");
  };
  std::string text = describe(explanation.entry);
  for (const Explanation::Graph& graph : explanation.subgraphs) text += describe(graph);
  return text;
}

}  // namespace baton
