#include "runtime/subgraph.h"

#include <algorithm>
#include <utility>

#include "backend/float_mode.h"
#include "base/errors.h"
#include "kernels/reference/elements.h"

namespace baton {
namespace {

std::byte* AddressOf(int block, const ArenaPlan& plan, const Buffer& arena) {
  return block == ArenaPlan::kNoBlock ? nullptr : arena.data() + plan.blocks[block].offset;
}

}  // namespace

Subgraph::Subgraph(const Graph& graph, const Environment& environment)
    : graph_(graph),
      environment_(environment),
      uses_(CountUses(graph)),
      tensors_(MakeTensorTable(graph)),
      own_memory_(graph.tensors.size()) {}

Status Subgraph::Prepare(std::span<const Shape> input_shapes) {
  VariableShapes& shapes = environment_.variable_shapes;
  const VariableShapes before = shapes;
  Status status = TryToPrepare(input_shapes);
  // Another signature may give a variable the shape that this graph needs.
  if (status.code() == StatusCode::kInvalidArgument && shapes.GiveUp()) {
    status = TryToPrepare(input_shapes);
  }
  if (!status.ok()) shapes = before;
  return status;
}

Status Subgraph::TryToPrepare(std::span<const Shape> input_shapes) {
  const int shapes_version = environment_.variable_shapes.version();
  // Kernels work out constants here that must equal what the reference works out during a run.
  const ScopedFloatMode float_mode;
  TensorTable tensors = MakeTensorTable(graph_);
  for (size_t i = 0; i < input_shapes.size(); ++i) {
    tensors[graph_.inputs[i]].shape = input_shapes[i];
  }
  BATON_RETURN_IF_ERROR(PlaceVariables(tensors));
  BATON_ASSIGN_OR_RETURN(Schedule schedule, MakeSchedule(*this, tensors));
  if (shapes_version != environment_.variable_shapes.version()) return TryToPrepare(input_shapes);

  ArenaPlan plan = PlanArena(graph_, tensors, schedule.steps);
  Result<Buffer> arena = Buffer::Allocate(plan.bytes);
  if (!arena.ok()) return Within("the arena for the model's tensors", arena.status());
  for (size_t id = 0; id < tensors.size(); ++id) {
    if (tensors[id].storage != Storage::kArena) continue;
    tensors[id].data = AddressOf(plan.tensor_blocks[id], plan, *arena);
  }
  for (TensorId id : graph_.inputs) {
    if (prepared() && tensors_[id].shape == tensors[id].shape) {
      std::copy_n(tensors_[id].data, tensors_[id].bytes(), tensors[id].data);
    }
  }

  std::ranges::copy(tensors, tensors_.begin());
  schedule_ = std::move(schedule);
  shapes_version_ = shapes_version;
  plan_ = std::move(plan);
  arena_ = *std::move(arena);
  return {};
}

Status Subgraph::PlaceVariables(TensorTable& tensors) {
  for (size_t id = 0; id < tensors.size(); ++id) {
    TensorView& tensor = tensors[id];
    if (tensor.storage != Storage::kVariable) continue;
    const bool is_new = own_memory_[id].data() == nullptr;
    BATON_RETURN_IF_ERROR(own_memory_[id].Reserve(tensor.bytes()));
    tensor.data = own_memory_[id].data();
    if (is_new) reference::FillWithZero(tensor);
  }
  return {};
}

void Subgraph::ResetVariables() {
  for (const TensorView& tensor : tensors_) {
    if (tensor.storage == Storage::kVariable && prepared()) reference::FillWithZero(tensor);
  }
}

Status Subgraph::Run(StepObserver* observer) {
  const ScopedFloatMode float_mode;
  // The flag is read even if there are no steps, since the graph may be all of an endless loop.
  for (size_t i = 0; !environment_.cancelled.load(std::memory_order_relaxed); ++i) {
    if (i == steps().size()) return {};
    Step& step = *steps()[i];
    if (observer != nullptr) observer->BeforeStep(step);
    const Status status = step.Run({.tensors = tensors_,
                                    .scratch = AddressOf(plan_.scratch_blocks[i], plan_, arena_),
                                    .threads = environment_.threads});
    if (status.code() == StatusCode::kCancelled) break;
    if (!status.ok()) {
      // Their shapes may no longer fit their memory.
      for (TensorId id : step.info().outputs) {
        if (tensors_[id].storage == Storage::kDynamic) tensors_[id].data = nullptr;
      }
      return Within(DescribeNode(graph_, *step.info().principal), status);
    }
    if (observer != nullptr) observer->AfterStep(step);
  }
  return {StatusCode::kCancelled, "the run was cancelled"};
}

Status Subgraph::PrepareFor(std::span<const TensorView> arguments) {
  const auto shape_of = [this](TensorId id) -> const Shape& { return tensors_[id].shape; };
  if (up_to_date() &&
      std::ranges::equal(arguments, graph_.inputs, {}, &TensorView::shape, shape_of)) {
    return {};
  }
  std::vector<Shape> shapes;
  for (const TensorView& argument : arguments) shapes.push_back(argument.shape);
  return Prepare(shapes);
}

Status Subgraph::Call(std::span<const TensorView> arguments, std::span<TensorView> results) {
  BATON_RETURN_IF_ERROR(PrepareFor(arguments));
  // No step writes an input, so the caller's memory can stand in for it.
  for (size_t i = 0; i < arguments.size(); ++i) tensors_[graph_.inputs[i]].data = arguments[i].data;
  Status status = Run();
  for (size_t i = 0; i < results.size(); ++i) results[i] = tensors_[graph_.outputs[i]];
  for (TensorId id : graph_.inputs) {
    tensors_[id].data = AddressOf(plan_.tensor_blocks[id], plan_, arena_);
  }
  return status;
}

Status Subgraph::Fit(TensorView& tensor) {
  Buffer& memory = own_memory_[&tensor - tensors_.data()];
  BATON_RETURN_IF_ERROR(memory.Reserve(tensor.bytes()));
  tensor.data = memory.data();
  return {};
}

Status Subgraph::Store(const TensorView& value, TensorView& tensor) {
  if (tensor.storage == Storage::kDynamic) {
    tensor.shape = value.shape;
    BATON_RETURN_IF_ERROR(Fit(tensor));
  } else if (tensor.shape != value.shape) {
    return InvalidArgument("a result is ", value.shape, ", but was prepared as ", tensor.shape);
  }
  std::copy_n(value.data, value.bytes(), tensor.data);
  return {};
}

PrepareContext Subgraph::ContextFor(std::span<TensorView> tensors) const {
  return {.graph = graph_,
          .tensors = tensors,
          .uses = uses_,
          .weights = environment_.weights,
          .threads = environment_.threads.size()};
}

std::vector<Shape> Subgraph::input_shapes() const {
  std::vector<Shape> shapes;
  for (TensorId id : graph_.inputs) shapes.push_back(tensors_[id].shape);
  return shapes;
}

}  // namespace baton
