// If, Loop and Scan.

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"
#include "import/onnx/subgraphs.h"

namespace baton::onnx {
namespace {

Value If(Call& n) {
  const Value condition = n.input(0);
  const GraphProto& if_true = n.Subgraph("then_branch");
  const GraphProto& if_false = n.Subgraph("else_branch");
  if (condition.type() != DataType::kBool)
    return n.Invalid("its condition is ", condition.type(), ", but must be bool");
  const std::optional<double> known = condition.Scalar();
  if (!known) return n.SetAll(Branch(n, condition, if_true, if_false));
  const std::vector<Held> results =
      Scope(n.scope(), n.builder(), {}).Inline(*known != 0 ? if_true : if_false);
  for (int i = 0; i < std::ssize(results); ++i) n.Set(i, results[i]);
  return {};
}

// Divides a body's results among the carried and the scanned.
LoopState Divide(std::span<const Value> results, size_t carried) {
  const auto middle = results.begin() + static_cast<ptrdiff_t>(std::min(carried, results.size()));
  return {.carried = {results.begin(), middle}, .scanned = {middle, results.end()}};
}

// The inputs of a Loop and of its body from this one on are carried. So are the outputs of the body
// from the one before, and those of the Loop from the first.
constexpr int kFirstCarried = 2;

// The tensor that a round has appended to the sequence that is this input of its loop.
Value Appended(Translation& body, const Held& result, int input) {
  if (result.appended_to == input && result.sequence->size() == 1) return result.sequence->front();
  return body.builder().Fail(
      Unimplemented("Baton lacks loops that do more with a sequence than append one tensor"));
}

// A sequence that starts empty and gains a tensor in each round is as good as a scan output.
Value Loop(Call& n) {
  const GraphProto& graph = n.Subgraph("body");
  if (std::ssize(graph.outputs) < std::max(n.input_count() - 1, 1)) {
    return n.Invalid("its body must give a condition, and each value that it carries");
  }
  const auto is_tensor = [&](int input) {
    return input < n.input_count() && !n.held(input).is_sequence();
  };
  LoopState start = {n.optional(1)};
  for (int i = kFirstCarried; i < n.input_count(); ++i) {
    if (is_tensor(i)) {
      start.carried.push_back(n.input(i));
    } else if (!n.sequence(i).empty()) {
      return n.Lacks("loops that carry a sequence that does not start empty");
    }
  }
  const int end = static_cast<int>(graph.outputs.size()) + 1;
  const Round round = [&](Translation& body, Value index, const LoopState& state) {
    std::vector<Held> arguments = {{index}, {state.goes_on}};
    auto carried = state.carried.begin();
    for (int i = kFirstCarried; i < n.input_count(); ++i) {
      arguments.push_back(is_tensor(i) ? Held{*carried++}
                                       : Held{.sequence = std::vector<Value>(), .appended_to = i});
    }
    const std::vector<Held> results = body.LowerWithSequences(arguments);
    // The standard ignores the body's condition if the node has none, but ONNX Runtime obeys it,
    // and that is how exporters write a `break`.
    LoopState next = {body.AsTensor(results.front())};
    for (int i = kFirstCarried; i < end; ++i) {
      const Held& result = results[i - 1];
      (is_tensor(i) ? next.carried : next.scanned)
          .push_back(n.held(i).is_sequence() ? Appended(body, result, i) : body.AsTensor(result));
    }
    return next;
  };
  const std::vector<Value> results = Repeat(n, n.optional(0), start, round, graph);
  size_t carried = 0;
  size_t scanned = start.carried.size();
  for (int i = kFirstCarried; i < end && n.ok(); ++i) {
    const Value result = results[is_tensor(i) ? carried++ : scanned++];
    n.Set(i - kFirstCarried, n.held(i).is_sequence() ? Held{.stack = result} : Held{result});
  }
  return {};
}

// Entry `index` of a list of Scan's, which may be left out for zeros.
int64_t Setting(Call& n, std::string_view name, size_t index) {
  const std::vector<int64_t>& list = n.Ints(name);
  if (index < list.size()) return list[index];
  if (!list.empty()) n.Invalid("its ", name, " are too few");
  return 0;
}

Value ReversedIf(bool reverses, Value x) {
  return reverses ? x.builder().Emit(Op::kReverseV2, {x, x.builder().Indices({0})}) : x;
}

Value Scan(Call& n) {
  const GraphProto& graph = n.Subgraph("body");
  const int64_t count = n.Int("num_scan_inputs");
  const std::vector<Value> inputs = n.inputs();
  if (count < 1 || count > std::ssize(inputs)) {
    return n.Invalid("it scans ", count, " of its ", Counted(std::ssize(inputs), "input"));
  }
  LoopState start = Divide(inputs, inputs.size() - count);
  std::vector<Value> scanned = std::exchange(start.scanned, {});
  for (size_t i = 0; i < scanned.size(); ++i) {
    const int64_t axis = Setting(n, "scan_input_axes", i);
    scanned[i] = ReversedIf(Setting(n, "scan_input_directions", i) != 0,
                            axis == 0 ? scanned[i] : MoveAxis(scanned[i], axis, 0));
  }
  const Round round = [&](Translation& body, Value index, const LoopState& state) {
    std::vector<Value> arguments = state.carried;
    for (const Value& input : scanned) arguments.push_back(Gather(body.Capture(input), index, 0));
    return Divide(body.Lower(arguments), state.carried.size());
  };
  // With the longest as the count, inputs of different lengths fail when they run.
  Value length = Dim(scanned.front(), 0);
  for (const Value& input : std::span(scanned).subspan(1)) length = Maximum(length, Dim(input, 0));
  std::vector<Value> results = Repeat(n, length, start, round, graph);
  for (size_t i = 0; start.carried.size() + i < results.size(); ++i) {
    Value& stack = results[start.carried.size() + i];
    stack = ReversedIf(Setting(n, "scan_output_directions", i) != 0, stack);
    if (const int64_t axis = Setting(n, "scan_output_axes", i); axis != 0)
      stack = MoveAxis(stack, 0, axis);
  }
  n.Ignore({"scan_output_axes", "scan_output_directions"});  // There may be no such outputs.
  return n.SetAll(results);
}

constexpr Operator kControlFlowOperators[] = {
    {"If", If},
    {"Loop", Loop},
    {"Scan", Scan, 9},
};

}  // namespace

std::span<const Operator> ControlFlowOperators() { return kControlFlowOperators; }

}  // namespace baton::onnx
