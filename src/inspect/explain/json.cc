#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "baton/explain.h"
#include "inspect/explain/escape.h"

namespace baton {
namespace {

class JsonWriter {
 public:
  std::string Run(const Explanation& explanation) && {
    Object([&] {
      Member("backends", explanation.backends);
      Members(explanation.entry);
      Member("subgraphs", explanation.subgraphs);
    });
    return std::move(json_) + "\n";
  }

 private:
  void Members(const Explanation::Graph& graph) {
    Member("index", graph.index);
    Member("prepared", graph.prepared);
    Member("arena_bytes", graph.arena_bytes);
    Member("inputs", graph.inputs);
    Member("outputs", graph.outputs);
    Member("partitions", graph.partitions);
    Member("nodes", graph.nodes);
    Member("tensors", graph.tensors);
    Member("blocks", graph.blocks);
  }

  void Members(const Explanation::Partition& partition) {
    Member("backend", partition.backend);
    Member("nodes", partition.nodes);
    Member("kernels", partition.kernels);
    Member("multiply_accumulates", partition.multiply_accumulates);
    Member("input_bytes", partition.input_bytes);
    Member("output_bytes", partition.output_bytes);
  }

  void Members(const Explanation::Node& node) {
    Member("op", node.op);
    Member("name", node.name);
    Member("backend", node.backend);
    Member("refusals", node.refusals);
    Member("partition", node.partition);
    Member("step", node.step);
    Member("inputs", node.inputs);
    Member("outputs", node.outputs);
    Member("calls", node.calls);
    Member("multiply_accumulates", node.multiply_accumulates);
  }

  void Members(const Explanation::Refusal& refusal) {
    Member("backend", refusal.backend);
    Member("reason", refusal.reason);
  }

  void Members(const Explanation::Tensor& tensor) {
    Member("name", tensor.name);
    Member("type", std::string(Name(tensor.type)));
    Member("shape", tensor.shape);
    Member("constant", tensor.constant);
  }

  void Members(const Explanation::Block& block) {
    Member("offset", block.offset);
    Member("bytes", block.bytes);
    Member("first_step", block.first_step);
    Member("last_step", block.last_step);
    Member("tensors", block.tensors);
  }

  template <typename T>
  void Member(std::string_view key, const T& value) {
    if (json_.back() != '{') json_ += ", ";
    json_ += JsonString(key) + ": ";
    Value(value);
  }

  void Object(const std::invocable auto& write_members) {
    json_ += '{';
    write_members();
    json_ += '}';
  }

  void Value(bool value) { json_ += value ? "true" : "false"; }
  void Value(std::signed_integral auto value) { json_ += std::to_string(value); }
  void Value(const std::string& value) { json_ += JsonString(value); }

  template <typename T>
  void Value(const std::optional<T>& value) {
    if (value) return Value(*value);
    json_ += "null";
  }

  // The objects of a graph's lists get a line each, which suits grep and diff.
  template <typename T>
  void Value(const std::vector<T>& values) {
    constexpr bool kIndexed =
        std::same_as<T, Explanation::Node> || std::same_as<T, Explanation::Tensor>;
    constexpr bool kOwnLine = std::is_aggregate_v<T> && !std::same_as<T, Explanation::Refusal>;
    json_ += '[';
    for (int index = 0; index < std::ssize(values); ++index) {
      if (index > 0) json_ += ',';
      if (kOwnLine || index > 0) json_ += kOwnLine ? "\n " : " ";
      if constexpr (std::is_aggregate_v<T>) {
        Object([&] {
          if (kIndexed) Member("index", index);
          Members(values[index]);
        });
      } else {
        Value(values[index]);
      }
    }
    json_ += kOwnLine && !values.empty() ? "\n]" : "]";
  }

  std::string json_;
};

}  // namespace

std::string ToJson(const Explanation& explanation) { return JsonWriter().Run(explanation); }

}  // namespace baton
