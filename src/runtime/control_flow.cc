// The steps that call other graphs. The passes have checked what they pass and get back.

#include <algorithm>
#include <array>

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/interpreted.h"
#include "runtime/own_steps.h"

namespace baton {
namespace {

class CallingStep : public OwnStep {
 protected:
  // The inputs from `first_argument` on are passed to the callees.
  CallingStep(const Operands& node, Subgraph& subgraph, int first_argument)
      : OwnStep(node, subgraph, "call"),
        callees_(node.attributes<CallAttributes>().graphs),
        arguments_(node.input_count() - first_argument),
        results_(node.output_count()) {
    TakeArguments(node);
  }

  void TakeArguments(const Operands& node) {
    const int first = node.input_count() - static_cast<int>(arguments_.size());
    for (int i = first; i < node.input_count(); ++i) arguments_[i - first] = node.input(i);
  }

  Subgraph& callee(size_t which) const {
    return subgraph_.environment().subgraphs[callees_[which]];
  }

  Status Call(size_t which, std::span<TensorView> results) const {
    return WithinGraph(callees_[which], callee(which).Call(arguments_, results));
  }

  // Sets `results_` to what a call will give, as far as that is known before a run.
  Status Foresee(size_t which) {
    BATON_RETURN_IF_ERROR(WithinGraph(callees_[which], callee(which).PrepareFor(arguments_)));
    const std::vector<TensorId>& outputs = callee(which).graph().outputs;
    for (size_t i = 0; i < std::min(outputs.size(), results_.size()); ++i) {
      results_[i] = callee(which).tensors()[outputs[i]];
    }
    return {};
  }

  Status StoreOutputs(const Operands& node, std::span<const TensorView> values) const {
    for (int i = 0; i < node.output_count(); ++i) {
      BATON_RETURN_IF_ERROR(subgraph_.Store(values[i], node.output(i)));
    }
    return {};
  }

  const std::vector<int>& callees_;
  std::vector<TensorView> arguments_;
  std::vector<TensorView> results_;
};

Status CheckSingle(const TensorView& condition) {
  if (condition.elements() == 1) return {};
  return InvalidArgument("the condition is ", condition.shape, ", but must have one element");
}

// IF and STABLEHLO_CASE: (condition or index, arguments...)
class BranchStep final : public CallingStep {
 public:
  BranchStep(const Operands& node, Subgraph& subgraph) : CallingStep(node, subgraph, 1) {}

  // An output is static if every branch that may be taken gives it the same shape.
  Status InferShapes(const Operands& node) {
    BATON_RETURN_IF_ERROR(
        CheckType(node, 0, {node.op() == Op::kIf ? DataType::kBool : DataType::kInt32}));
    if (HasDynamicInput(node)) {
      MarkOutputsDynamic(node);
      return {};
    }
    // A branch that these shapes rule out need not work on them.
    Range possible = {0, std::ssize(callees_)};
    if (node.input(0).is_known()) {
      BATON_ASSIGN_OR_RETURN(const int64_t branch, Choose(node));
      possible = {branch, branch + 1};
    }
    for (int64_t branch = possible.begin; branch < possible.end; ++branch) {
      BATON_RETURN_IF_ERROR(Foresee(branch));
      for (int i = 0; i < node.output_count(); ++i) {
        TensorView& output = node.output(i);
        if (branch == possible.begin) output.shape = results_[i].shape;
        if (results_[i].storage == Storage::kDynamic || results_[i].shape != output.shape) {
          output.storage = Storage::kDynamic;
        }
      }
    }
    return {};
  }

  Status Run(const RunContext& run) override {
    const Operands node = operands(run);
    BATON_ASSIGN_OR_RETURN(const int64_t branch, Choose(node));
    TakeArguments(node);
    BATON_RETURN_IF_ERROR(Call(branch, results_));
    return StoreOutputs(node, results_);
  }

 private:
  // An index out of range takes the last branch.
  Result<int64_t> Choose(const Operands& node) const {
    const TensorView& selector = node.input(0);
    BATON_RETURN_IF_ERROR(CheckSingle(selector));
    if (node.op() == Op::kIf) return *selector.as<uint8_t>() != 0 ? 0 : 1;
    return std::min<int64_t>(*selector.as<uint32_t>(), std::ssize(callees_) - 1);
  }
};

class LoopStep final : public CallingStep {
 public:
  LoopStep(const Operands& node, Subgraph& subgraph)
      : CallingStep(node, subgraph, 0), carried_(node.input_count()) {}

  // The outputs are static if the body keeps every shape. One that changes could change any other
  // in a later round.
  Status InferShapes(const Operands& node) {
    bool is_static = !HasDynamicInput(node);
    if (is_static) {
      BATON_RETURN_IF_ERROR(Foresee(kCondition));
      BATON_RETURN_IF_ERROR(Foresee(kBody));
    }
    for (int i = 0; is_static && i < node.output_count(); ++i) {
      node.output(i).shape = node.input(i).shape;
      is_static =
          results_[i].storage != Storage::kDynamic && results_[i].shape == node.input(i).shape;
    }
    if (!is_static) MarkOutputsDynamic(node);
    return {};
  }

  Status Run(const RunContext& run) override {
    const Operands node = operands(run);
    TakeArguments(node);
    Environment& environment = subgraph_.environment();
    const int64_t limit = environment.max_loop_rounds;
    for (int64_t round = 0; round < limit; ++round) {
      if (++environment.rounds_in_all > environment.max_rounds_in_all) {
        return ResourceExhausted("the loops have not ended after ", environment.max_rounds_in_all,
                                 " rounds in all");
      }
      TensorView condition;
      BATON_RETURN_IF_ERROR(Call(kCondition, {&condition, 1}));
      BATON_RETURN_IF_ERROR(CheckSingle(condition));
      if (*condition.as<uint8_t>() == 0) return StoreOutputs(node, arguments_);
      BATON_RETURN_IF_ERROR(Call(kBody, results_));
      for (size_t i = 0; i < carried_.size(); ++i) BATON_RETURN_IF_ERROR(Carry(i));
    }
    return ResourceExhausted("it has not ended after ", limit, " rounds");
  }

 private:
  static constexpr size_t kCondition = 0;
  static constexpr size_t kBody = 1;

  // Makes a result the next round's argument. What the body passes through, such as weights, is not
  // copied. The rest alternates between two buffers, since another result may be this argument.
  Status Carry(size_t i) {
    const TensorView& result = results_[i];
    if (result.data != arguments_[i].data) {
      Buffer& spare = carried_[i][carried_[i][0].data() == arguments_[i].data ? 1 : 0];
      BATON_RETURN_IF_ERROR(spare.Reserve(result.bytes()));
      std::copy_n(result.data, result.bytes(), spare.data());
      arguments_[i].data = spare.data();
    }
    arguments_[i].shape = result.shape;
    return {};
  }

  std::vector<std::array<Buffer, 2>> carried_;
};

class CallOnceStep final : public CallingStep {
 public:
  CallOnceStep(const Operands& node, Subgraph& subgraph) : CallingStep(node, subgraph, 0) {}

  Status InferShapes(const Operands& /*node*/) { return Foresee(0); }

  Status Run(const RunContext& /*run*/) override {
    std::set<int>& done = subgraph_.environment().resources.initializers_run;
    if (done.contains(callees_.front())) return {};
    BATON_RETURN_IF_ERROR(Call(0, {}));
    done.insert(callees_.front());
    return {};
  }
};

template <typename SomeStep>
StepOr Make(const Operands& node, Subgraph& subgraph) {
  auto step = std::make_unique<SomeStep>(node, subgraph);
  BATON_RETURN_IF_ERROR(step->InferShapes(node));
  return step;
}

}  // namespace

StepOr MakeBranchStep(const Operands& node, Subgraph& subgraph) {
  return Make<BranchStep>(node, subgraph);
}

StepOr MakeLoopStep(const Operands& node, Subgraph& subgraph) {
  return Make<LoopStep>(node, subgraph);
}

StepOr MakeCallOnceStep(const Operands& node, Subgraph& subgraph) {
  return Make<CallOnceStep>(node, subgraph);
}

}  // namespace baton
