#pragma once

#include <memory>
#include <vector>

#include "backend/accelerator.h"
#include "delegates/gpu/common/memory_planner.h"
#include "delegates/gpu/common/plan.h"

namespace baton::gpu {

// All of a program that does not depend on which buffers it runs in.
struct Blueprint {
  Plan plan = {};
  MemoryPlan memory = {};
  // By surface. Only those of constants have their memory.
  std::vector<Binding> bindings = {};
  std::vector<Extent> groups = {};  // By kernel.
  std::vector<TensorInfo> inputs = {};
  std::vector<TensorInfo> outputs = {};
};

// A blueprint's script, on buffers of its own.
struct Workspace {
  static Result<std::shared_ptr<Workspace>> Create(Device& device, const Blueprint& blueprint);

  std::vector<std::unique_ptr<Memory>> buffers = {};
  Script script = {};
};

// `blueprint` must outlive it.
Result<std::unique_ptr<Executor>> MakeExecutor(Device& device, const Blueprint& blueprint,
                                               std::shared_ptr<const Workspace> workspace);

}  // namespace baton::gpu
