#include "import/onnx/subgraphs.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "builder/movement.h"
#include "graph/ops/interpreted.h"
#include "graph/ops/movement.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

// What is known of a value, which outlasts its builder.
struct Form {
  ir::Encoding encoding;
  ir::Outline outline;
};

std::vector<Form> FormsOf(const std::vector<Value>& values) {
  std::vector<Form> forms;
  for (const Value& value : values) forms.push_back({ir::Encoding::Of(value), value.outline()});
  return forms;
}

// Makes `forms` describe `others` as well, and tells whether that changed them.
bool Widen(Call& n, std::vector<Form>& forms, const std::vector<Form>& others) {
  if (forms.size() != others.size()) {
    n.Invalid("its graph gives ", Counted(std::ssize(others), "value"), " in place of ",
              forms.size());
  }
  bool changed = false;
  for (size_t i = 0; i < forms.size() && n.ok(); ++i) {
    if (forms[i].encoding != others[i].encoding) {
      n.Invalid("its graph gives ", others[i].encoding.type, " in place of ",
                forms[i].encoding.type);
    }
    ir::Outline& outline = forms[i].outline;
    const ir::Outline before = outline;
    const ir::Outline& other = others[i].outline;
    if (outline && (!other || other->rank() != outline->rank())) outline.reset();
    for (int axis = 0; outline && axis < outline->rank(); ++axis) {
      if ((*outline)[axis] != (*other)[axis]) (*outline)[axis] = ir::kOpen;
    }
    changed = changed || outline != before;
  }
  return changed;
}

std::vector<Value> AddInputs(Translation& callee, const std::vector<Form>& forms) {
  std::vector<Value> inputs;
  for (const Form& form : forms)
    inputs.push_back(callee.transcript().AddInput(form.encoding, form.outline));
  return inputs;
}

void Append(std::vector<Value>& list, const std::vector<Value>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

// Adds the graph to the module, and gives its index there.
int Close(Call& n, std::string_view role, Translation& callee, const std::vector<Value>& inputs,
          const std::vector<Value>& outputs) {
  callee.transcript().SetInputs(inputs);
  callee.transcript().SetOutputs(outputs);
  Result<Graph> graph = std::move(callee).Finish();
  if (!graph.ok()) {
    n.builder().Fail(Within(role, graph.status()));
    return 0;
  }
  std::vector<Graph>& graphs = n.scope().source().graphs;
  graphs.push_back(*std::move(graph));
  return static_cast<int>(graphs.size() - 1);
}

std::vector<Value> EmitCall(Call& n, Op op, const std::vector<Value>& inputs,
                            std::vector<int> graphs, const std::vector<Form>& results) {
  std::vector<ir::Encoding> encodings;
  for (const Form& form : results) encodings.push_back(form.encoding);
  std::vector<Value> outputs =
      n.builder().EmitAll(op, inputs, CallAttributes{std::move(graphs)}, encodings);
  for (size_t i = 0; i < outputs.size(); ++i) n.builder().Assume(outputs[i], results[i].outline);
  return outputs;
}

// A WHILE's operands start with these. The carried values follow, then two for each stack, and then
// what the body captures.
enum LoopOperand { kRoundIndex, kMostRounds, kGoesOn, kFirstCarried };

// The elements of `count` slabs of `shape`, and then those of one more. It fails in the run unless
// that has the same shape.
Value Pushed(Value elements, Value shape, Value count, Value slab) {
  if (ir::IsFixed(slab.outline())) return ir::Concat({elements, Flat(slab)}, 0);
  // The first slab brings its own shape, which may not even have the rank of `shape`.
  const Value is_first = AsInt64(Equal(count, 0));
  const Value rank = Dim(shape, 0);
  const Value expected = Slice(ir::Concat({shape, ShapeOf(slab)}, 0),
                               {{0, is_first * rank, is_first * kMaxRank + rank}});
  return Flat(ir::Concat({Reshape(elements, {count, expected}), Unsqueeze(slab, {0})}, 0));
}

// The nodes that a loop needs for itself stand for no node of its body, and so have no origin.
int AddLoopCondition(Call& n, const std::vector<Form>& operands) {
  const GraphProto no_nodes;
  Translation condition(no_nodes, n.scope());
  const std::vector<Value> inputs = AddInputs(condition, operands);
  const Value goes_on =
      Combine(Op::kLogicalAnd, Less(inputs[kRoundIndex], inputs[kMostRounds]), inputs[kGoesOn]);
  return Close(n, "its condition", condition, inputs, {goes_on});
}

}  // namespace

std::vector<Value> Branch(Call& n, Value condition, const GraphProto& if_true,
                          const GraphProto& if_false) {
  Translation first(if_true, n.scope());
  const std::vector<Value> first_results = first.Lower({});
  Translation second(if_false, n.scope());
  // Both take the same arguments: all that either of them captures.
  for (const Value& outer : first.captured()) second.Capture(outer);
  const std::vector<Value> second_results = second.Lower({});
  std::vector<Value> operands = {condition};
  std::vector<Value> first_inputs;
  std::vector<Value> second_inputs;
  for (const Value& outer : second.captured()) {
    operands.push_back(outer);
    first_inputs.push_back(first.Capture(outer));
    second_inputs.push_back(second.Capture(outer));
  }
  std::vector<Form> results = FormsOf(first_results);
  const std::vector<Form> others = FormsOf(second_results);
  const std::vector graphs = {Close(n, "then_branch", first, first_inputs, first_results),
                              Close(n, "else_branch", second, second_inputs, second_results)};
  Widen(n, results, others);
  return EmitCall(n, Op::kIf, operands, graphs, results);
}

std::vector<Value> Repeat(Call& n, Value trips, const LoopState& start, const Round& round,
                          const GraphProto& graph) {
  ir::Builder& b = n.builder();
  std::vector<Value> operands = {
      Scalar(b, 0), trips ? AsScalar(Cast(trips, DataType::kInt64)) : Scalar(b, INT64_MAX),
      start.goes_on ? AsScalar(start.goes_on) : Scalar(b, 1, DataType::kBool)};
  Append(operands, start.carried);
  std::vector<Form> forms = FormsOf(operands);

  // The body is lowered for the shapes of the first round, and again while it gives others.
  std::vector<Graph>& graphs = n.scope().source().graphs;
  for (const size_t graph_count = graphs.size(); n.ok(); graphs.resize(graph_count)) {
    Translation body(graph, n.scope());
    std::vector<Value> inputs = AddInputs(body, forms);
    const LoopState next = round(body, inputs[kRoundIndex],
                                 {inputs[kGoesOn], {inputs.begin() + kFirstCarried, inputs.end()}});
    body.builder().set_origins({});
    std::vector<Value> outputs = {inputs[kRoundIndex] + 1, inputs[kMostRounds],
                                  next.goes_on ? AsScalar(next.goes_on) : inputs[kGoesOn]};
    Append(outputs, next.carried);
    if (body.builder().ok() && Widen(n, forms, FormsOf(outputs))) continue;

    // Only a round knows the shape of what it adds, so a stack is a flat list and that shape.
    const size_t first_stack = operands.size();
    const std::vector<Form> slabs = FormsOf(next.scanned);
    for (const Value& slab : next.scanned) {
      Shape when_empty = slab.outline().value_or(Shape());
      for (int axis = 0; axis < when_empty.rank(); ++axis)
        when_empty[axis] = std::max<int64_t>(when_empty[axis], 0);
      Append(operands, {b.Constant({slab.type()}, {0}, {}), b.Indices(when_empty)});
      std::vector<Form> stack = FormsOf({operands.end() - 2, operands.end()});
      for (Form& form : stack) form.outline = ir::OfRank(1);
      forms.insert(forms.end(), stack.begin(), stack.end());
      const std::vector<Value> so_far = AddInputs(body, stack);
      Append(inputs, so_far);
      Append(outputs,
             {Pushed(so_far.front(), so_far.back(), inputs[kRoundIndex], slab), ShapeOf(slab)});
    }
    for (const Value& outer : body.captured()) {
      operands.push_back(outer);
      forms.push_back({ir::Encoding::Of(outer), outer.outline()});
      inputs.push_back(body.Capture(outer));
      outputs.push_back(inputs.back());
    }
    const int body_index = Close(n, "its body", body, inputs, outputs);
    const std::vector<Value> last =
        EmitCall(n, Op::kWhile, operands, {AddLoopCondition(n, forms), body_index}, forms);

    std::vector<Value> results(last.begin() + kFirstCarried, last.begin() + first_stack);
    for (size_t i = 0; i < slabs.size(); ++i) {
      const size_t stack = first_stack + 2 * i;
      results.push_back(Reshape(last[stack], {last[kRoundIndex], last[stack + 1]}));
      if (const ir::Outline& slab = slabs[i].outline; slab && slab->rank() < kMaxRank) {
        b.Assume(results.back(), WithAxis(*slab, 0, ir::kOpen));
      }
    }
    return results;
  }
  return start.carried;
}

}  // namespace baton::onnx
