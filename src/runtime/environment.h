#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "backend/thread_pool.h"
#include "baton/interpreter.h"
#include "baton/log.h"
#include "runtime/cache/cache.h"
#include "runtime/delegation/backends.h"
#include "runtime/model_impl.h"
#include "runtime/resources.h"
#include "runtime/subgraph.h"
#include "runtime/variable_shapes.h"

namespace baton {

// Is told about each step of a run, in whichever graph. The steps of a graph that is called come
// between the two reports of the step that calls it.
class StepObserver {
 public:
  virtual ~StepObserver() = default;
  virtual void BeforeStep(const Subgraph& /*subgraph*/, const Step& /*step*/) {}
  virtual void AfterStep(const Subgraph& /*subgraph*/, const Step& /*step*/) {}
};

// What all the subgraphs of an interpreter share. They point to it, so it never moves.
struct Environment {
  Environment(std::shared_ptr<Model::Impl> loaded, const InterpreterOptions& options,
              std::unique_ptr<ThreadPool> pool);

  // Changes whenever something does that prepared steps were made from.
  int version() const { return variable_shapes.version() + backends.version(); }

  // Nodes that an accelerator computes wrongly. With a cache, every later load excludes them too.
  void ExcludeForGood(const Exclusions& wrong);

  std::shared_ptr<Model::Impl> model;
  // Never empty. It drops a warning that it has given before, as each resize would repeat them.
  Logger log;
  Backends backends;
  bool allow_fallback;
  // The host fuses nothing, so that an observer sees every tensor.
  bool node_by_node = false;
  // How many rounds one run of a loop may take, and all loops in one run of the model. Data that a
  // model was not meant for can keep them going.
  int64_t max_loop_rounds = INT64_MAX;
  int64_t max_rounds_in_all = INT64_MAX;
  int64_t rounds_in_all = 0;
  // While a graph is being prepared: how many more nodes and tensors it and its callees may visit.
  std::optional<int64_t> preparation_left;
  // The placements whose verification was asked for. Only a first request is answered from the
  // cache.
  std::set<Digest> verified;
  Cache cache;
  std::unique_ptr<ThreadPool> threads;
  Resources resources;
  VariableShapes variable_shapes;
  std::atomic<bool> cancelled = false;
  StepObserver* observer = nullptr;  // Of the run in progress.
  // One for each graph of the model. Each is prepared when it, or one that calls it, is selected.
  // They come last, so that their programs are destroyed before the backends.
  std::vector<Subgraph> subgraphs;
};

}  // namespace baton
