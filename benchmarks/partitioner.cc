// How the time to place a graph grows with its size. An accelerator that does no work accepts most
// nodes of a branching graph.

#include <algorithm>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

#include "backend/accelerator.h"
#include "base/errors.h"
#include "baton/interpreter.h"
#include "runtime/delegation/dependencies.h"
#include "runtime/model_impl.h"

namespace baton {
namespace {

constexpr Op kRefused = Op::kSub;

class IdleProgram final : public Program, public Executor {
 public:
  std::span<const KernelInfo> kernels() const override { return {}; }
  Result<std::unique_ptr<Executor>> Instantiate() const override {
    return std::make_unique<IdleProgram>();
  }
  Result<SharedBytes> Save() const override { return Unimplemented("it has nothing to save"); }
  Status Run(const Invocation& /*invocation*/) override { return {}; }
};

class IdleAccelerator final : public Accelerator {
 public:
  std::string name() const override { return "idle"; }
  std::string node_name() const override { return name(); }
  std::string fingerprint() const override { return {}; }
  Support Supports(Op op, DataType /*type*/) const override {
    return op == kRefused ? Support::kNone : Support::kPlain;
  }

  std::vector<Verdict> Validate(const Graph& graph) const override {
    std::vector<Verdict> verdicts;
    for (const Node& node : graph.nodes) verdicts.push_back({node.op == kRefused ? "no" : ""});
    return verdicts;
  }
  Result<std::unique_ptr<Program>> Compile(const Graph& /*partition*/,
                                           const Logger& /*log*/) const override {
    return std::make_unique<IdleProgram>();
  }
  Result<std::unique_ptr<Program>> Restore(const Graph& partition, const SharedBytes& /*saved*/,
                                           const Logger& log) const override {
    return Compile(partition, log);
  }
};

// Each node reads the one before it and another of the last twenty. One in ten is refused.
Graph BranchingGraph(int nodes) {
  std::minstd_rand random(1);
  const auto file = std::make_shared<FileGraph>();
  Graph graph = {.tensors = std::vector<TensorInfo>(nodes + 1, {.shape = {4}}),
                 .inputs = {0},
                 .outputs = {nodes},
                 .file = file};
  for (int index = 0; index < nodes; ++index) {
    const int other = std::max(index - static_cast<int>(random() % 20), 0);
    const Op op = random() % 10 == 0 ? kRefused : Op::kAdd;
    graph.nodes.push_back({op, {index, other}, {index + 1}, {}, {index}});
  }
  file->nodes.resize(nodes);
  file->stored.resize(nodes + 1);
  return graph;
}

// Finding the dependencies and forming the partitions.
void Partition(benchmark::State& state) {
  const Graph graph = BranchingGraph(static_cast<int>(state.range()));
  const TensorTable tensors = MakeTensorTable(graph);
  const std::vector<int> uses = CountUses(graph);
  std::vector<Claim> claims;
  for (const Node& node : graph.nodes) claims.push_back({node.op == kRefused ? kHost : 0});
  for ([[maybe_unused]] auto _ : state) {
    benchmark::DoNotOptimize(FormStages(FindDependencies({graph, tensors, uses}, false), claims));
  }
}

// All of making an interpreter: shapes, validation, partitions, steps and the arena.
void CreateInterpreter(benchmark::State& state) {
  const Result<Model> model =
      Model::Impl::Create({{BranchingGraph(static_cast<int>(state.range()))}});
  const InterpreterOptions options = {{std::make_shared<IdleAccelerator>()}, 1};
  for ([[maybe_unused]] auto _ : state) {
    if (!Interpreter::Create(*model, options).ok()) state.SkipWithError("it did not load");
  }
}

BENCHMARK(Partition)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK(CreateInterpreter)->Arg(10'000)->Arg(100'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace baton
