#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "backend/thread_pool.h"
#include "base/memory_budget.h"
#include "baton/status.h"
#include "graph/graph.h"
#include "graph/operands.h"

namespace baton {

// All that the planner and the profiler know about a step.
struct StepInfo {
  // The nodes that it computes, in their order.
  std::vector<const Node*> nodes = {};
  // The one that the others were fused into, which errors name. A partition has none.
  const Node* principal = nullptr;
  std::string algorithm = {};
  // The tensors that it reads and writes. Those between its nodes take no memory.
  std::vector<TensorId> inputs = {};
  std::vector<TensorId> outputs = {};
  int64_t scratch_bytes = 0;
  // Inputs that the first output may overwrite, if nothing reads them later.
  std::vector<TensorId> overwritable = {};
  // The first output is the first input's bytes, so the two may always share memory.
  bool is_view = false;
};

// The info of a step that computes `nodes`, of which only the last has outputs that others read.
StepInfo FusedInfo(std::vector<const Node*> nodes, const Node& principal, std::string algorithm);

struct RunContext {
  std::span<TensorView> tensors;
  std::byte* scratch;  // Aligned. It holds nothing from one run to the next.
  ThreadPool& threads;
};

// One unit of a run, made for the shapes that its tensors had when it was prepared.
class Step {
 public:
  explicit Step(StepInfo info) : info_(std::move(info)) {}
  virtual ~Step() = default;

  const StepInfo& info() const { return info_; }

  // Allocates nothing, unless it fails.
  virtual Status Run(const RunContext& run) = 0;

  // For memory that is not in a Buffer.
  void HoldCharge(MemoryCharge charge) { charge_ = std::move(charge); }

 protected:
  StepInfo info_;

 private:
  MemoryCharge charge_;
};

using Steps = std::vector<std::unique_ptr<Step>>;

}  // namespace baton
