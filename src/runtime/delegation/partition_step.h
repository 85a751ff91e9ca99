#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "backend/accelerator.h"
#include "backend/step.h"
#include "base/digest.h"
#include "graph/excerpt.h"
#include "runtime/subgraph.h"

namespace baton {

// Runs some nodes on an accelerator. If that fails, it excludes them from it.
class PartitionStep final : public Step {
 public:
  // Compiles `nodes`, which are in ascending order, unless the cache has their program.
  static Result<std::unique_ptr<PartitionStep>> Create(Subgraph& subgraph, const ShapedGraph& whole,
                                                       int accelerator, std::vector<int> nodes);

  // Tells the cache that it is part of the final placement.
  Status Keep(const ShapedGraph& whole) const;

  Status Run(const RunContext& run) override;

  // The same on other memory, and with no consequence if it fails.
  Status Compute(std::span<const std::byte* const> inputs, std::span<std::byte* const> outputs);

  int accelerator() const { return accelerator_; }
  // Indices into the whole graph. Those in the program's kernels are indices into this.
  const std::vector<int>& nodes() const { return nodes_; }
  // The known tensors that its nodes read, which are not among the step's inputs.
  const std::vector<TensorId>& constants() const { return constants_; }
  const Program& program() const { return *program_; }
  const Digest& digest() const { return digest_; }
  // Of each kernel, in the last run that had an observer.
  std::span<const KernelSpan> times() const { return times_; }
  // What the accelerator said of the last run. To the app, any failure is kBackendFailure.
  const Status& outcome() const { return outcome_; }

  PartitionStep(Subgraph& subgraph, int accelerator, std::vector<int> nodes,
                const Excerpt& excerpt);

 private:
  Subgraph& subgraph_;
  int accelerator_;
  std::vector<int> nodes_;
  std::vector<TensorId> constants_;
  Digest digest_;
  std::shared_ptr<const Program> program_;
  std::unique_ptr<Executor> executor_;
  std::vector<const std::byte*> inputs_;
  std::vector<std::byte*> outputs_;
  std::vector<KernelSpan> times_;
  Status outcome_;
};

// Tells these nodes, with these shapes, from any others of the same model.
Digest DigestOfNodes(const ShapedGraph& whole, int graph_index, std::span<const int> nodes);

}  // namespace baton
