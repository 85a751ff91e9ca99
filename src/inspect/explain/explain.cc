#include "baton/explain.h"

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "graph/ops/interpreted.h"
#include "inspect/work.h"
#include "runtime/delegation/partition_step.h"
#include "runtime/interpreter_impl.h"

namespace baton {
namespace {

// Translates what was decided about the IR's nodes back to the file's.
class Explainer {
 public:
  explicit Explainer(const Subgraph& subgraph)
      : subgraph_(subgraph),
        graph_(subgraph.graph()),
        backends_(subgraph.environment().backends),
        runs_(graph_.nodes.size()) {}

  Explanation::Graph Run() && {
    result_ = {.index = subgraph_.index(),
               .prepared = subgraph_.prepared(),
               .arena_bytes = subgraph_.arena().size(),
               .inputs = graph_.inputs,
               .outputs = graph_.outputs};
    FollowSteps();
    AddNodes();
    AddTensors();
    AddBlocks();
    return std::move(result_);
  }

 private:
  // Where a node of the IR runs.
  struct Whereabouts {
    std::optional<int> step;
    std::optional<int> partition;
  };

  int IndexOf(const Node& node) const { return static_cast<int>(&node - graph_.nodes.data()); }
  const NodePlacement& PlacementOf(const Node& node) const {
    return subgraph_.placements()[IndexOf(node)];
  }

  // Higher is less preferred.
  int RankOf(const Node& node) const {
    const int backend = PlacementOf(node).backend;
    return backend == kHost ? backends_.accelerator_count() : backend;
  }

  int64_t WorkOf(const Node& node) const {
    if (PlacementOf(node).standing == Standing::kDynamic) return 0;
    return MultiplyAccumulates(node, subgraph_.tensors());
  }

  int64_t BytesOf(std::span<const TensorId> ids) const {
    int64_t bytes = 0;
    for (TensorId id : ids) bytes += subgraph_.tensors()[id].bytes();
    return bytes;
  }

  void FollowSteps() {
    for (int time = 0; time < std::ssize(subgraph_.steps()); ++time) {
      const Step& step = *subgraph_.steps()[time];
      Whereabouts here = {time, std::nullopt};
      if (const auto* partition = dynamic_cast<const PartitionStep*>(&step)) {
        here.partition = static_cast<int>(result_.partitions.size());
        result_.partitions.push_back(Describe(*partition));
      }
      for (const Node* node : step.info().nodes) runs_[IndexOf(*node)] = here;
    }
  }

  Explanation::Partition Describe(const PartitionStep& step) const {
    const auto kernels =
        std::ranges::count(step.program().kernels(), false, &KernelInfo::is_transfer);
    Explanation::Partition partition = {.backend = backends_.accelerator(step.accelerator()).name(),
                                        .kernels = static_cast<int>(kernels),
                                        .input_bytes = BytesOf(step.info().inputs),
                                        .output_bytes = BytesOf(step.info().outputs)};
    std::vector<int>& nodes = partition.nodes;
    for (const Node* node : step.info().nodes) {
      nodes.insert(nodes.end(), node->origins.begin(), node->origins.end());
      AddWork(partition.multiply_accumulates, WorkOf(*node));
    }
    std::ranges::sort(nodes);
    nodes.erase(std::ranges::unique(nodes).begin(), nodes.end());
    return partition;
  }

  void AddNodes() {
    const std::vector<FileNode>& file_nodes = graph_.file->nodes;
    std::vector<std::vector<const Node*>> parts(file_nodes.size());
    for (const Node& node : graph_.nodes) {
      if (result_.prepared && PlacementOf(node).standing == Standing::kPrepared) continue;
      for (int origin : node.origins) parts[origin].push_back(&node);
    }
    for (size_t index = 0; index < file_nodes.size(); ++index) {
      const FileNode& file_node = file_nodes[index];
      Explanation::Node node = {
          .op = file_node.op,
          .name = file_node.name,
          .backend =
              std::string(parts[index].empty() ? Explanation::kConstant : Explanation::kUndecided),
          .inputs = file_node.inputs,
          .outputs = file_node.outputs};
      for (const Node* part : parts[index]) {
        for (int callee : part->attributes<CallAttributes>().graphs) node.calls.push_back(callee);
        if (result_.prepared && std::cmp_equal(part->origins.front(), index)) {
          AddWork(node.multiply_accumulates, WorkOf(*part));
        }
      }
      if (result_.prepared && !parts[index].empty()) {
        // Of equals, the part that computes says more about the node than a conversion does.
        const auto rank = [this](const Node* part) {
          return std::pair(RankOf(*part), part->op != Op::kQuantize && part->op != Op::kDequantize);
        };
        PlaceLike(*std::ranges::max(parts[index], {}, rank), node);
      }
      result_.nodes.push_back(std::move(node));
    }
  }

  void PlaceLike(const Node& part, Explanation::Node& node) const {
    const NodePlacement& placement = PlacementOf(part);
    node.backend = backends_.delegate(placement.backend)->name();
    node.partition = runs_[IndexOf(part)].partition;
    node.step = runs_[IndexOf(part)].step;
    for (int i = 0; i < std::ssize(placement.refusals); ++i) {
      node.refusals.push_back({backends_.accelerator(i).name(), placement.refusals[i]});
    }
  }

  void AddTensors() {
    const std::vector<bool>& stored = graph_.file->stored;
    for (const TensorView& view : subgraph_.tensors()) {
      // Weights that the nodes read in another form no longer have their elements.
      const size_t id = result_.tensors.size();
      const bool constant = view.is_known() || (id < stored.size() && stored[id]);
      Explanation::Tensor tensor = {
          .name = view.info->name, .type = view.type(), .constant = constant};
      if (result_.prepared ? view.storage != Storage::kDynamic
                           : constant || view.storage != Storage::kArena) {
        tensor.shape.emplace(view.shape.begin(), view.shape.end());
      }
      result_.tensors.push_back(std::move(tensor));
    }
    for (const Explanation::Node& node : result_.nodes) {
      if (node.backend != Explanation::kConstant) continue;
      for (TensorId id : node.outputs) result_.tensors[id].constant = true;
    }
  }

  void AddBlocks() {
    const ArenaPlan& plan = subgraph_.plan();
    // The planner keeps inputs and outputs for one step more than there are.
    const int64_t end = std::max<int64_t>(std::ssize(subgraph_.steps()), 1);
    for (const Block& block : plan.blocks) {
      result_.blocks.push_back(
          {.offset = block.offset,
           .bytes = block.size,
           .first_step = static_cast<int>(block.lifetime.begin),
           .last_step = static_cast<int>(std::min(block.lifetime.end, end) - 1)});
    }
    for (TensorId id = 0; id < std::ssize(plan.tensor_blocks); ++id) {
      const int block = plan.tensor_blocks[id];
      if (block != ArenaPlan::kNoBlock) result_.blocks[block].tensors.push_back(id);
    }
  }

  const Subgraph& subgraph_;
  const Graph& graph_;
  const Backends& backends_;
  std::vector<Whereabouts> runs_;
  Explanation::Graph result_;
};

void ExplainCallees(const Explanation::Graph& caller, std::span<const Subgraph> subgraphs,
                    std::map<int, Explanation::Graph>& explained) {
  for (const Explanation::Node& node : caller.nodes) {
    for (int index : node.calls) {
      if (explained.contains(index)) continue;
      const Explanation::Graph& callee = explained[index] = Explainer(subgraphs[index]).Run();
      ExplainCallees(callee, subgraphs, explained);
    }
  }
}

}  // namespace

Explanation Explain(const Interpreter& interpreter) {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  Explanation explanation = {.entry = Explainer(impl.selected()).Run()};
  for (const Delegate& delegate : impl.backends.delegates()) {
    explanation.backends.push_back(delegate->name());
  }
  std::map<int, Explanation::Graph> callees;
  ExplainCallees(explanation.entry, impl.subgraphs, callees);
  for (auto& [index, callee] : callees) explanation.subgraphs.push_back(std::move(callee));
  return explanation;
}

}  // namespace baton
