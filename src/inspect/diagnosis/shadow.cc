#include "inspect/diagnosis/shadow.h"

#include <algorithm>
#include <utility>

#include "base/errors.h"
#include "inspect/seeded_data.h"

namespace baton {
namespace {

constexpr int64_t kMaxRoundsOnSeededData = 10'000;

// Both have one entry point selected, and the same shapes.
Status CopyState(Interpreter::Impl& original, Interpreter::Impl& shadow) {
  shadow.selected().ResetVariables();
  shadow.resources = {
      .variables = {}, .tables = {}, .initializers_run = original.resources.initializers_run};
  for (const auto& [handle, table] : original.resources.tables) {
    shadow.resources.tables[handle] = {table.key_type, table.value_type, {}, table.entries};
  }
  for (const auto& [handle, variable] : original.resources.variables) {
    BATON_ASSIGN_OR_RETURN(Buffer memory, Buffer::Allocate(variable.memory.size()));
    std::copy_n(variable.memory.data(), variable.memory.size(), memory.data());
    shadow.resources.variables[handle] = {variable.type, variable.shape, std::move(memory)};
  }
  return {};
}

// Returns whether there are any.
bool SetPlainIntegers(const Subgraph& subgraph, int value) {
  bool found = false;
  for (TensorId id : subgraph.graph().inputs) {
    const Elements elements(subgraph.tensors()[id]);
    if (!elements.integral() || elements.quantized()) continue;
    for (int64_t i = 0; i < elements.size(); ++i) elements.Set(i, value);
    found = true;
  }
  return found;
}

}  // namespace

Result<Shadow> MakeShadow(Interpreter::Impl& original, const ShadowOptions& options) {
  BATON_ASSIGN_OR_RETURN(
      Shadow shadow,
      Interpreter::Impl::Create(original.model, {.delegates = options.delegates,
                                                 .threads = original.threads->size(),
                                                 .allow_fallback = original.allow_fallback}));
  shadow->signature = original.signature;
  shadow->variable_shapes = original.variable_shapes;
  shadow->node_by_node = options.node_by_node;
  shadow->backends.Exclude(options.exclusions);
  BATON_RETURN_IF_ERROR(shadow->selected().Prepare(original.selected().input_shapes()));
  BATON_RETURN_IF_ERROR(CopyState(original, *shadow));
  return shadow;
}

void FillInputsAtRandom(const Subgraph& subgraph) {
  int seed = 0;
  for (TensorId id : subgraph.graph().inputs)
    FillAtRandom(Elements(subgraph.tensors()[id]), seed++);
}

Status RunOnSample(Interpreter::Impl& shadow, Interpreter::Impl& original, Sample sample,
                   StepObserver* observer) {
  const Subgraph& entry = shadow.selected();
  if (sample == Sample::kInputs) {
    for (TensorId id : entry.graph().inputs) {
      const TensorView& input = original.selected().tensors()[id];
      std::copy_n(input.data, input.bytes(), entry.tensors()[id].data);
    }
    return shadow.Invoke(observer);
  }
  shadow.max_loop_rounds = kMaxRoundsOnSeededData;
  shadow.max_rounds_in_all = 10 * kMaxRoundsOnSeededData;
  FillInputsAtRandom(entry);
  Status status = shadow.Invoke(observer);
  for (int value : {1, 0}) {
    if (status.code() != StatusCode::kInvalidArgument || !SetPlainIntegers(entry, value)) break;
    BATON_RETURN_IF_ERROR(CopyState(original, shadow));
    status = shadow.Invoke(observer);
  }
  return status;
}

}  // namespace baton
