#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "backend/backend.h"
#include "backend/step.h"
#include "base/bytes.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "graph/operands.h"
#include "runtime/arena_planner.h"
#include "runtime/resources.h"
#include "runtime/schedule.h"
#include "runtime/variable_shapes.h"

namespace baton {

class Subgraph;

// What all the subgraphs of an interpreter share.
struct Environment {
  const Backend& backend;
  WeightStore& weights;
  ThreadPool& threads;
  std::vector<Subgraph>& subgraphs;
  Resources& resources;
  VariableShapes& variable_shapes;
  const std::atomic<bool>& cancelled;
};

// Is told about each step of a run. A call of another graph is one step.
class StepObserver {
 public:
  virtual ~StepObserver() = default;
  virtual void BeforeStep(const Step& step) = 0;
  virtual void AfterStep(const Step& step) = 0;
};

// One interpreter's use of one graph: its tensor table, its steps and their memory. Steps point to
// it, so it must not move once it is prepared.
class Subgraph {
 public:
  Subgraph(const Graph& graph, const Environment& environment);

  // Infers shapes from those of the inputs, makes the steps and allocates the arena. Inputs that
  // keep their shape keep their contents, and so do variables. A failure changes nothing.
  Status Prepare(std::span<const Shape> input_shapes);
  bool prepared() const { return arena_.data() != nullptr; }
  // Whether it is prepared, and nothing that its steps were made from has changed since.
  bool up_to_date() const {
    return prepared() && shapes_version_ == environment_.variable_shapes.version();
  }

  Status Run(StepObserver* observer = nullptr);

  // Prepares for arguments of these shapes, unless it already has.
  Status PrepareFor(std::span<const TensorView> arguments);
  // Runs on `arguments` where they lie. `results` gets the outputs, which are valid until the next
  // call and may be arguments themselves.
  Status Call(std::span<const TensorView> arguments, std::span<TensorView> results);

  // Gives a dynamic tensor of this table memory for its shape. What it held may be lost.
  Status Fit(TensorView& tensor);
  // Copies `value` to a tensor of this table, which must be dynamic or have its shape.
  Status Store(const TensorView& value, TensorView& tensor);

  void ResetVariables();

  const Graph& graph() const { return graph_; }
  const Environment& environment() const { return environment_; }
  PrepareContext ContextFor(std::span<TensorView> tensors) const;
  // The rows never move.
  TensorTable& tensors() { return tensors_; }
  const TensorTable& tensors() const { return tensors_; }
  std::vector<Shape> input_shapes() const;
  const Steps& steps() const { return schedule_.steps; }
  const ArenaPlan& plan() const { return plan_; }
  const Buffer& arena() const { return arena_; }

 private:
  Status TryToPrepare(std::span<const Shape> input_shapes);
  Status PlaceVariables(TensorTable& tensors);

  const Graph& graph_;
  Environment environment_;
  std::vector<int> uses_;
  TensorTable tensors_;
  Schedule schedule_;
  int shapes_version_ = 0;
  ArenaPlan plan_;
  Buffer arena_;
  // By TensorId, for variables and dynamic tensors. They outlast a resize, and only grow.
  std::vector<Buffer> own_memory_;
};

}  // namespace baton
