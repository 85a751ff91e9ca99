#include "import/executorch/delegate.h"

#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "builder/movement.h"
#include "import/executorch/operators/operator.h"
#include "import/executorch/xnnpack/payload.h"

namespace baton::executorch {
namespace {

constexpr std::string_view kPermute = "aten.permute_copy.out";

Step Rearrangement(std::string_view op, TensorId from, const Shape& list, TensorId to) {
  Argument numbers = {.is_list = true};
  for (int64_t number : list) numbers.items.push_back({number});
  return {.arguments = {{.tensor = from}, numbers}, .outputs = {to}, .op = FindOperator(op)};
}

// The order of a tensor's axes in memory, which is how XNNPACK sees it.
Shape OrderOf(const Trace& trace, TensorId id) {
  return trace.declarations[id] != nullptr ? trace.declarations[id]->order : Shape();
}

bool IsRowMajor(const Shape& order) { return order == ir::AllAxes(order.rank()); }

}  // namespace

Status TraceDelegate(const Instruction& call, Scope& scope) {
  const xnnpack::Payload& payload = *call.payload;
  Trace& trace = scope.trace();
  std::vector<TensorId> arguments;
  for (SlotId id : call.inputs) {
    BATON_ASSIGN_OR_RETURN(arguments.emplace_back(), scope.ReadTensor(id));
  }
  for (SlotId id : call.outputs) scope.Write(id, arguments.emplace_back(scope.Declare(id)));
  if (std::ssize(arguments) != payload.argument_count) {
    return InvalidArgument("it has ", Counted(std::ssize(arguments), "argument"),
                           ", but XNNPACK's graph takes ", payload.argument_count);
  }

  std::vector<TensorId> ids;
  std::vector<Step> last_steps;
  for (const xnnpack::Tensor& tensor : payload.tensors) {
    if (!tensor.argument) {
      ids.push_back(trace.Add(tensor.info));
      continue;
    }
    const TensorId argument = arguments[*tensor.argument];
    const Shape order = OrderOf(trace, argument);
    const bool is_output = *tensor.argument >= payload.input_count;
    const bool is_scalar_output = is_output && order.rank() == 0;
    ids.push_back(IsRowMajor(order) && !is_scalar_output ? argument : trace.Add(tensor.info));
    if (is_scalar_output) {
      last_steps.push_back(Rearrangement(kStaticView, ids.back(), {}, argument));
    } else if (is_output && !IsRowMajor(order)) {
      last_steps.push_back(Rearrangement(kPermute, ids.back(), ir::Inverse(order), argument));
    } else if (!IsRowMajor(order)) {
      trace.steps.push_back(Rearrangement(kPermute, argument, order, ids.back()));
    }
  }

  for (const xnnpack::Node& node : payload.nodes) {
    Step step = {.kind = Step::Kind::kDelegate, .payload = &payload, .node = &node};
    for (int input : node.inputs) step.arguments.push_back({.tensor = ids[input]});
    for (int output : node.outputs) step.outputs.push_back(ids[output]);
    trace.steps.push_back(std::move(step));
  }
  trace.steps.insert(trace.steps.end(), last_steps.begin(), last_steps.end());
  return {};
}

}  // namespace baton::executorch
