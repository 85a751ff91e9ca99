#include "runtime/subgraph.h"

#include <algorithm>
#include <array>
#include <utility>

#include "backend/float_mode.h"
#include "base/cleanup.h"
#include "base/errors.h"
#include "graph/folding_allowance.h"
#include "kernels/reference/elements.h"
#include "runtime/delegation/fallback.h"
#include "runtime/environment.h"

namespace baton {
namespace {

std::byte* AddressOf(int block, std::span<std::byte* const> addresses) {
  return block == ArenaPlan::kNoBlock ? nullptr : addresses[block];
}

Status CancelledRun() { return {StatusCode::kCancelled, "the run was cancelled"}; }

int64_t PreparationCost(const Graph& graph) {
  constexpr int64_t kOverhead = 16;
  // A list can name one tensor any number of times.
  constexpr int64_t kReadsPerNode = 16;
  int64_t reads = std::ssize(graph.outputs);
  for (const Node& node : graph.nodes) reads += std::ssize(node.inputs);
  return kOverhead + std::ssize(graph.nodes) + std::ssize(graph.tensors) + reads / kReadsPerNode;
}

// A graph is prepared again for each call that passes it other shapes, so a small file of nested
// calls can ask for billions of preparations.
int64_t PreparationLimit(const Module& module) {
  int64_t limit = int64_t{1} << 20;
  for (const Graph& graph : module.graphs) limit += 16 * PreparationCost(graph);
  return limit;
}

}  // namespace

Subgraph::Subgraph(Environment& environment, int index)
    : environment_(environment),
      index_(index),
      graph_(environment.model->module.graphs[index]),
      uses_(CountUses(graph_)),
      tensors_(MakeTensorTable(graph_)),
      bindings_(graph_),
      own_memory_(graph_.tensors.size()) {}

bool Subgraph::up_to_date() const { return prepared() && version_ == environment_.version(); }

Status Subgraph::Prepare(std::span<const Shape> input_shapes) {
  return PrepareAs(Role::kEntry, input_shapes, Addresses::kAny);
}

Status Subgraph::Refresh() {
  if (up_to_date()) return {};
  return PrepareAs(Role::kEntry, input_shapes(), prepared() ? Addresses::kKept : Addresses::kAny);
}

Status Subgraph::PrepareAs(Role role, std::span<const Shape> input_shapes, Addresses addresses) {
  const Model::Impl& model = *environment_.model;
  const MemoryBudget::Scope limited(model.budget.get());
  const FoldingAllowance allowance(model.StoredBytes());
  const bool is_outermost = !environment_.preparation_left;
  if (is_outermost) environment_.preparation_left = PreparationLimit(model.module);
  const Cleanup ender([&] {
    if (is_outermost) environment_.preparation_left.reset();
  });

  VariableShapes& variables = environment_.variable_shapes;
  VariableShapes variables_before = variables;
  const Role role_before = std::exchange(role_, role);
  bool succeeded = false;
  const Cleanup undo([&] {
    if (succeeded) return;
    variables = std::move(variables_before);
    role_ = role_before;
  });
  Status status = TryToPrepare(input_shapes, addresses);
  // Another signature may give a variable the shape that this graph needs.
  if (status.code() == StatusCode::kInvalidArgument && variables.GiveUp()) {
    status = TryToPrepare(input_shapes, addresses);
  }
  succeeded = status.ok();
  return status;
}

Status Subgraph::TryToPrepare(std::span<const Shape> input_shapes, Addresses addresses) {
  *environment_.preparation_left -= PreparationCost(graph_);
  if (*environment_.preparation_left < 0) {
    return ResourceExhausted("preparing its subgraphs for each call's shapes is over the limit of ",
                             PreparationLimit(environment_.model->module), " nodes and tensors");
  }
  // Kernels work out constants here that must equal what the reference works out during a run.
  const ScopedFloatMode float_mode;
  const int version = environment_.version();
  TensorTable tensors = MakeTensorTable(graph_);
  for (size_t i = 0; i < input_shapes.size(); ++i) {
    tensors[graph_.inputs[i]].shape = input_shapes[i];
  }
  BATON_RETURN_IF_ERROR(PlaceVariables(tensors));
  BATON_ASSIGN_OR_RETURN(Schedule schedule, MakeSchedule(*this, tensors));
  if (version != environment_.version()) return TryToPrepare(input_shapes, addresses);
  if (environment_.allow_fallback) {
    WarnOfFallback(graph_, index_, schedule.nodes, environment_.backends, environment_.log);
  } else if (role_ == Role::kEntry) {
    // A callee need not object, since the node that calls it is on the host anyway.
    BATON_RETURN_IF_ERROR(ForbidFallback(graph_, schedule.nodes, environment_.backends));
  }

  ArenaPlan plan = PlanArena(graph_, tensors, schedule.steps);
  Result<Buffer> arena = Buffer::Allocate(plan.bytes);
  if (!arena.ok()) return Within("the arena for the model's tensors", arena.status());
  std::vector<std::byte*> homes = AddressBlocks(plan, *arena, tensors, addresses);
  for (TensorId id : graph_.inputs) {
    if (prepared() && tensors_[id].shape == tensors[id].shape && addresses == Addresses::kAny) {
      std::copy_n(block_homes_[plan_.tensor_blocks[id]], tensors_[id].bytes(),
                  homes[plan.tensor_blocks[id]]);
    }
  }

  block_addresses_.reserve(homes.size());  // Nothing may fail from here on.
  // The app would not know that a Refresh had unbound its buffer.
  if (addresses == Addresses::kAny) bindings_.DropResized(tensors_, tensors);
  std::ranges::copy(tensors, tensors_.begin());
  schedule_ = std::move(schedule);
  version_ = version;
  plan_ = std::move(plan);
  if (addresses == Addresses::kAny) {
    exposed_arena_ = {};
  } else if (exposed_arena_.size() == 0) {
    exposed_arena_ = std::move(arena_);
  }
  arena_ = *std::move(arena);
  block_homes_ = std::move(homes);
  PointTensorsAtBlocks();
  return {};
}

void Subgraph::PointTensorsAtBlocks() {
  block_addresses_ = block_homes_;
  bindings_.Redirect(plan_, block_addresses_);
  for (size_t id = 0; id < tensors_.size(); ++id) {
    if (tensors_[id].storage != Storage::kArena) continue;
    tensors_[id].data = AddressOf(plan_.tensor_blocks[id], block_addresses_);
  }
}

Status Subgraph::Bind(Port port, std::span<std::byte> buffer) {
  const auto bytes_of = [](const Buffer& arena) {
    return std::span<const std::byte>(arena.data(), arena.size());
  };
  const std::array arenas = {bytes_of(arena_), bytes_of(exposed_arena_)};
  BATON_RETURN_IF_ERROR(bindings_.Bind(port, buffer, tensors_, arenas));
  PointTensorsAtBlocks();
  return {};
}

// No two inputs or outputs share a block, and all are in use at the end of a run. So their old
// places do not overlap, and can stand in for their new blocks from start to end.
std::vector<std::byte*> Subgraph::AddressBlocks(const ArenaPlan& plan, const Buffer& arena,
                                                const TensorTable& tensors,
                                                Addresses addresses) const {
  std::vector<std::byte*> places;
  for (const Block& block : plan.blocks) places.push_back(arena.data() + block.offset);
  if (addresses == Addresses::kAny) return places;
  for (const std::vector<TensorId>* exposed : {&graph_.inputs, &graph_.outputs}) {
    for (TensorId id : *exposed) {
      const int block = plan.tensor_blocks[id];
      if (block != ArenaPlan::kNoBlock && tensors_[id].storage == Storage::kArena &&
          tensors_[id].shape == tensors[id].shape) {
        places[block] = AddressOf(plan_.tensor_blocks[id], block_homes_);
      }
    }
  }
  return places;
}

Status Subgraph::PlaceVariables(TensorTable& tensors) {
  for (size_t id = 0; id < tensors.size(); ++id) {
    TensorView& tensor = tensors[id];
    if (tensor.storage != Storage::kVariable) continue;
    const bool is_new = own_memory_[id].data() == nullptr;
    if (Status status = own_memory_[id].Reserve(tensor.bytes()); !status.ok()) {
      return Within(DescribeTensor(graph_, static_cast<TensorId>(id)), status);
    }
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

Status Subgraph::Invoke() {
  const MemoryBudget::Scope limited(environment_.model->budget.get());
  BATON_RETURN_IF_ERROR(bindings_.CheckApart());
  BATON_RETURN_IF_ERROR(Run());
  return bindings_.CopyRemainingOutputs(tensors_);
}

Status Subgraph::Run() {
  const ScopedFloatMode float_mode;
  for (size_t i = 0; i < steps().size(); ++i) {
    BATON_RETURN_IF_ERROR(
        RunStep(*steps()[i], AddressOf(plan_.scratch_blocks[i], block_addresses_)));
  }
  // Even if there are no steps, since the graph may be all of an endless loop.
  return environment_.cancelled.load(std::memory_order_relaxed) ? CancelledRun() : Status();
}

Status Subgraph::RunStep(Step& step, std::byte* scratch) {
  if (environment_.cancelled.load(std::memory_order_relaxed)) return CancelledRun();
  StepObserver* const observer = environment_.observer;
  if (observer != nullptr) observer->BeforeStep(*this, step);
  bool succeeded = false;
  const Cleanup withdraw([&] {
    if (succeeded) return;
    // Their shapes may no longer fit their memory.
    for (TensorId id : step.info().outputs) {
      if (tensors_[id].storage == Storage::kDynamic) tensors_[id].data = nullptr;
    }
  });
  const Status status =
      step.Run({.tensors = tensors_, .scratch = scratch, .threads = *environment_.threads});
  succeeded = status.ok();
  if (succeeded) {
    if (observer != nullptr) observer->AfterStep(*this, step);
    return {};
  }
  if (status.code() == StatusCode::kCancelled) return CancelledRun();
  const Node* node = step.info().principal;
  return node != nullptr ? Within(DescribeNode(graph_, *node), status) : status;
}

Status Subgraph::PrepareFor(std::span<const TensorView> arguments, Role role) {
  const auto shape_of = [this](TensorId id) -> const Shape& { return tensors_[id].shape; };
  if (up_to_date() &&
      std::ranges::equal(arguments, graph_.inputs, {}, &TensorView::shape, shape_of)) {
    return {};
  }
  std::vector<Shape> shapes;
  for (const TensorView& argument : arguments) shapes.push_back(argument.shape);
  return PrepareAs(role, shapes, Addresses::kAny);
}

Status Subgraph::Call(std::span<const TensorView> arguments, std::span<TensorView> results) {
  BATON_RETURN_IF_ERROR(PrepareFor(arguments, Role::kUnforeseen));
  // No step writes an input, so the caller's memory can stand in for it.
  for (size_t i = 0; i < arguments.size(); ++i) tensors_[graph_.inputs[i]].data = arguments[i].data;
  const Cleanup give_back([this] {
    for (TensorId id : graph_.inputs) {
      tensors_[id].data = AddressOf(plan_.tensor_blocks[id], block_addresses_);
    }
  });
  Status status = Run();
  for (size_t i = 0; i < results.size(); ++i) results[i] = tensors_[graph_.outputs[i]];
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
          .weights = environment_.model->weights,
          .threads = environment_.threads->size()};
}

std::vector<Shape> Subgraph::input_shapes() const {
  std::vector<Shape> shapes;
  for (TensorId id : graph_.inputs) shapes.push_back(tensors_[id].shape);
  return shapes;
}

}  // namespace baton
