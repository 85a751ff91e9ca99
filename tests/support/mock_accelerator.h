// An accelerator that computes with the reference kernels, and misbehaves as a test asks.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "backend/accelerator.h"
#include "baton/interpreter.h"
#include "graph/operands.h"

namespace baton::test {

// Nodes are named by their index in the file.
using NodeSet = std::function<bool(int node)>;
NodeSet Among(std::vector<int> nodes);

struct MockBehaviour {
  std::string name = "mock";
  std::string fingerprint = {};
  Precision precision = Precision::kFloat32;
  // An empty function stands for all nodes here, and for none below.
  NodeSet accepts = {};
  // A partition that holds one of these fails.
  NodeSet fails_to_compile = {};
  NodeSet fails_to_run = {};
  // Is called after each node of a partition has run, and may spoil its operands.
  std::function<Status(const Graph& partition, const Operands& node)> after_node = {};
  std::vector<std::vector<int>> groups = {};
  // A larger partition fails to compile.
  int max_nodes = 1 << 30;
  // Its program has one kernel for this many nodes, between two transfers.
  int nodes_per_kernel = 1;
  bool can_save = true;
  bool refuses_to_restore = false;
  bool restores_what_fails_to_instantiate = false;
};

class MockAccelerator final : public Accelerator {
 public:
  explicit MockAccelerator(MockBehaviour wanted) : behaviour(std::move(wanted)) {}

  std::string name() const override { return behaviour.name; }
  std::string fingerprint() const override { return behaviour.fingerprint; }
  Precision precision() const override { return behaviour.precision; }
  std::string node_name() const override { return "MockDelegate"; }
  Support Supports(Op /*op*/, DataType /*type*/) const override { return Support::kPlain; }

  std::vector<Verdict> Validate(const Graph& graph) const override;
  Result<std::unique_ptr<Program>> Compile(const Graph& partition,
                                           const Logger& log) const override;
  Result<std::unique_ptr<Program>> Restore(const Graph& partition, const SharedBytes& saved,
                                           const Logger& log) const override;

  const MockBehaviour behaviour;
  mutable std::atomic<int> compilations = 0;  // Failed ones too.
  mutable std::atomic<int> restorations = 0;
  mutable std::atomic<int> runs = 0;
};

inline std::shared_ptr<MockAccelerator> Mock(MockBehaviour behaviour = {}) {
  return std::make_shared<MockAccelerator>(std::move(behaviour));
}

// For each partition of a graph, in the order of the run, its nodes.
std::vector<std::vector<int>> PartitionsOf(const Interpreter& interpreter, int graph = 0);

}  // namespace baton::test
