#include "import/executorch/lowering.h"

#include <utility>

#include "base/errors.h"
#include "builder/arithmetic.h"
#include "graph/ops/interpreted.h"
#include "import/executorch/frame.h"
#include "import/executorch/operators/operator.h"

namespace baton::executorch {
namespace {

class Lowering {
 public:
  Lowering(const Trace& trace, Graph graph, const Linkage& linkage)
      : frame_(trace, std::move(graph)), b_(frame_.builder()), linkage_(linkage) {}

  Result<Graph> Run() && {
    const Trace& trace = frame_.trace();
    for (int index = 0; index < std::ssize(trace.steps); ++index) {
      BATON_RETURN_IF_ERROR(frame_.transcript().Lower(index, [&] { LowerStep(index); }));
    }
    // This computes an output that was put off.
    for (TensorId id : trace.graph.outputs) {
      if (!b_[id].is_written()) frame_.Read(id);
    }
    return std::move(frame_.transcript()).Finish();
  }

 private:
  void LowerStep(int index) {
    const Step& step = frame_.trace().steps[index];
    Call call(frame_, index);
    const std::vector<Value> results = ResultsOf(step, call);
    if (results.size() != step.outputs.size()) {
      b_.Fail(InvalidArgument("it has ", Counted(std::ssize(step.outputs), "output"),
                              ", but gives ", results.size()));
    }
    for (size_t i = 0; b_.ok() && i < results.size(); ++i) {
      if (results[i]) frame_.Write(step.outputs[i], results[i]);
    }
  }

  std::vector<Value> ResultsOf(const Step& step, Call& call) {
    switch (step.kind) {
      case Step::Kind::kKernel:
        return step.op->lower(call);
      case Step::Kind::kDelegate:
        return xnnpack::Lower(b_, *step.payload, *step.node, InputsOf(step, call));
      case Step::Kind::kBranch:
        return CallBranches(step, call);
      case Step::Kind::kInitialize:
        return b_.EmitAll(Op::kCallOnce, {}, CallAttributes{{linkage_.initializer}}, {});
      case Step::Kind::kLoad:
        return b_.EmitAll(Op::kReadVariable, {HandleOf(step)}, {}, {{call.type()}});
      case Step::Kind::kStore:
        break;
    }
    return b_.EmitAll(Op::kAssignVariable, {HandleOf(step), call.Get<Value>(0)}, {}, {});
  }

  Value HandleOf(const Step& step) {
    return b_.Emit(Op::kVarHandle, {}, HandleAttributes{step.buffer}, {DataType::kResource});
  }

  static std::vector<Value> InputsOf(const Step& step, Call& call) {
    std::vector<Value> inputs;
    for (int i = 0; i < std::ssize(step.arguments); ++i) inputs.push_back(call.Get<Value>(i));
    return inputs;
  }

  std::vector<Value> CallBranches(const Step& step, Call& call) {
    std::vector<Value> inputs = InputsOf(step, call);
    inputs.front() = Cast(inputs.front(), DataType::kBool);
    CallAttributes callees;
    for (const auto& branch : step.branches) {
      Graph declared = branch->graph;
      for (size_t i = 0; i < declared.inputs.size(); ++i) {
        TensorInfo& input = declared.tensors[declared.inputs[i]];
        input.type = inputs[i + 1].type();
        ir::Declare(inputs[i + 1].outline(), input);
      }
      Result<Graph> graph = Lowering(*branch, std::move(declared), linkage_).Run();
      if (!graph.ok()) {
        const bool is_first = callees.graphs.empty();
        return {b_.Fail(Within(is_first ? "its true branch" : "its false branch", graph.status()))};
      }
      callees.graphs.push_back(static_cast<int>(linkage_.graphs.size()));
      linkage_.graphs.push_back(*std::move(graph));
    }
    const Graph& last = linkage_.graphs.back();
    std::vector<ir::Encoding> outputs;
    for (TensorId id : last.outputs) outputs.push_back({last.tensors[id].type});
    return b_.EmitAll(Op::kIf, inputs, callees, outputs);
  }

  Frame frame_;
  ir::Builder& b_;
  const Linkage& linkage_;
};

}  // namespace

Result<Graph> LowerTrace(const Trace& trace, const Linkage& linkage) {
  return Lowering(trace, trace.graph, linkage).Run();
}

}  // namespace baton::executorch
