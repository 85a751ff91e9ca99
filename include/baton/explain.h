// Which backend runs each node of a model, and why the others do not.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "baton/data_type.h"
#include "baton/export.h"
#include "baton/interpreter.h"

namespace baton {

// A snapshot, which may outlive its interpreter. Nodes and tensors have the indices that the
// model's file gives them, as in a dump. Names and reasons are not escaped, and may hold any bytes.
struct Explanation {
  // The backend of a node that does not run, being computed at load or needed by nothing.
  static constexpr std::string_view kConstant = "constant";
  // That of the other nodes of a graph that is not prepared.
  static constexpr std::string_view kUndecided = "undecided";

  struct Tensor {
    std::string name = {};
    DataType type = DataType::kFloat32;
    // None if it depends on data, or on a graph that is not prepared.
    std::optional<std::vector<int64_t>> shape = {};
    bool constant = false;  // The file stores it, or its node is kConstant.
  };

  struct Refusal {
    std::string backend = {};
    std::string reason = {};
  };

  // One that Baton splits among backends has the least preferred of them, and that part's refusals.
  struct Node {
    std::string op = {};  // In the format's own words: "CONV_2D".
    std::string name = {};
    std::string backend = {};
    std::optional<int> partition = {};
    std::optional<int> step = {};        // Its place in a run. Fused nodes share one.
    std::vector<Refusal> refusals = {};  // Of each backend before its own, in their order.
    std::vector<int> inputs = {};        // -1 stands for an optional one that was left out.
    std::vector<int> outputs = {};
    std::vector<int> calls = {};       // The `index` of each graph that it calls.
    int64_t multiply_accumulates = 0;  // 0 if its shapes are not known.
  };

  // What an accelerator runs in one step.
  struct Partition {
    std::string backend = {};
    std::vector<int> nodes = {};  // Those that it computes all or part of, in ascending order.
    int kernels = 0;              // Not counting transfers.
    int64_t multiply_accumulates = 0;
    // What each run hands over and gets back. Constants are not part of that.
    int64_t input_bytes = 0;
    int64_t output_bytes = 0;
  };

  // A piece of the arena, and the steps during which it is in use.
  struct Block {
    int64_t offset = 0;
    int64_t bytes = 0;
    int first_step = 0;
    int last_step = 0;
    std::vector<int> tensors = {};  // Those that share it. It has none if it is a step's scratch.
  };

  struct Graph {
    int index = 0;  // Among the file's graphs.
    // False while it waits for shapes: an entry point from Resize, a called graph from a run.
    bool prepared = false;
    int64_t arena_bytes = 0;
    std::vector<Partition> partitions = {};  // In the order in which they run.
    std::vector<Node> nodes = {};
    std::vector<Tensor> tensors = {};  // Those that Baton adds follow the file's.
    std::vector<int> inputs = {};
    std::vector<int> outputs = {};
    std::vector<Block> blocks = {};
  };

  // In order of preference. The last runs on the CPU, and takes whatever is left.
  std::vector<std::string> backends = {};
  Graph entry = {};                   // That of the selected signature.
  std::vector<Graph> subgraphs = {};  // Those that it calls, however indirectly, by `index`.
};

// How the interpreter was last prepared. It must not be running.
BATON_API Explanation Explain(const Interpreter& interpreter);

// A summary, and the refusals by reason. `each_node` adds each backend's answer for each node.
BATON_API std::string ToText(const Explanation& explanation, bool each_node = false);

// One object, whose keys are the names above. Those of `entry` are at the top level.
BATON_API std::string ToJson(const Explanation& explanation);

// A page that draws the graph and the arena, and needs no other file and no network.
BATON_API std::string ToHtml(const Explanation& explanation, std::string_view title = {});

}  // namespace baton
