#pragma once

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

#include "backend/thread_pool.h"
#include "baton/interpreter.h"
#include "runtime/model_impl.h"
#include "runtime/subgraph.h"

namespace baton {

struct Interpreter::Impl {
  // For the layers above the runtime.
  static Impl& Of(const Interpreter& interpreter) { return *interpreter.impl_; }

  explicit Impl(std::shared_ptr<Model::Impl> loaded)
      : model(std::move(loaded)), variable_shapes(model->module) {}

  Subgraph& selected() { return subgraphs[signature != nullptr ? signature->graph : 0]; }

  Status Invoke(StepObserver* observer);

  std::shared_ptr<Model::Impl> model;
  Delegate backend;
  std::unique_ptr<ThreadPool> threads;
  Resources resources;
  VariableShapes variable_shapes;
  std::atomic<bool> cancelled = false;
  // One for each graph of the model. Each is prepared when it, or one that calls it, is selected.
  std::vector<Subgraph> subgraphs;
  // The selected one. Null if that is the main graph and it has none.
  const Signature* signature = nullptr;
};

}  // namespace baton
