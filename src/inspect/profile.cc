#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "base/errors.h"
#include "baton/inspect.h"
#include "graph/op_definition.h"
#include "inspect/work.h"
#include "runtime/batch_slices.h"
#include "runtime/delegation/partition_step.h"
#include "runtime/interpreter_impl.h"

namespace baton {
namespace {

// Names nodes as the file does. One that is only a part of the file's says which: "Conv 0 (PAD)".
class NodeNames {
 public:
  explicit NodeNames(const Graph& graph) : file_(*graph.file), parts_(file_.nodes.size()) {
    for (const Node& node : graph.nodes) {
      if (!node.origins.empty()) ++parts_[node.origins.front()];
    }
  }

  std::string Of(const StepInfo& step) const {
    std::string name;
    for (const Node* node : step.nodes) name += Text(name.empty() ? "" : " -> ", Of(*node));
    return name;
  }

 private:
  std::string Of(const Node& node) const {
    if (node.origins.empty()) return std::string(Name(node.op));
    const int index = node.origins.front();
    const std::string name = Text(Printable(file_.nodes[index].op), " ", index);
    return parts_[index] > 1 ? Text(name, " (", Name(node.op), ")") : name;
  }

  const FileGraph& file_;
  std::vector<int> parts_;
};

KernelTime Describe(std::string name, std::string algorithm, const Node* last,
                    const TensorTable& tensors) {
  const Shape shape =
      last == nullptr || last->outputs.empty() ? Shape() : tensors[last->outputs.front()].shape;
  return {std::move(name), std::move(algorithm), {shape.begin(), shape.end()}};
}

std::vector<KernelTime> KernelsOfPartition(const Subgraph& subgraph, const PartitionStep& step) {
  std::vector<KernelTime> kernels;
  std::set<int> counted;  // A node may take several kernels.
  int position = 0;
  for (const KernelInfo& info : step.program().kernels()) {
    const std::string name = info.is_transfer
                                 ? Text("Transfer/", Printable(info.name))
                                 : Text(" Delegate/", Printable(info.name), ":", position++);
    const Node* last = info.nodes.empty() ? nullptr : step.info().nodes[info.nodes.back()];
    KernelTime kernel = Describe(name, info.algorithm, last, subgraph.tensors());
    for (int node : info.nodes) {
      if (!counted.insert(node).second) continue;
      kernel.multiply_accumulates +=
          MultiplyAccumulates(*step.info().nodes[node], subgraph.tensors());
    }
    const KernelSpan& span = step.times()[kernels.size()];
    kernel.start_microseconds = span.start_microseconds;
    kernel.microseconds = span.microseconds;
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

// They start at 0.
std::vector<KernelTime> KernelsOf(const Subgraph& subgraph, const NodeNames& names,
                                  const Step& step, double microseconds) {
  if (const auto* partition = dynamic_cast<const PartitionStep*>(&step)) {
    return KernelsOfPartition(subgraph, *partition);
  }
  // Its own steps are reported.
  if (dynamic_cast<const SlicedStep*>(&step) != nullptr) return {};
  const StepInfo& info = step.info();
  KernelTime kernel =
      Describe(names.Of(info), info.algorithm, info.nodes.back(), subgraph.tensors());
  for (const Node* node : info.nodes) {
    kernel.multiply_accumulates += MultiplyAccumulates(*node, subgraph.tensors());
  }
  kernel.microseconds = microseconds;
  return {kernel};
}

class Profiler final : public StepObserver {
 public:
  explicit Profiler(int entry) : entry_(entry) {}

  void BeforeStep(const Subgraph& /*subgraph*/, const Step& /*step*/) override {
    open_.emplace_back();
    open_.back().start = Now();
  }

  void AfterStep(const Subgraph& subgraph, const Step& step) override {
    const double end = Now();
    const auto [start, in_callees] = open_.back();
    open_.pop_back();
    if (!open_.empty()) open_.back().in_callees += end - start;
    int position = 0;
    const NodeNames& names = names_.try_emplace(subgraph.index(), subgraph.graph()).first->second;
    for (KernelTime& kernel : KernelsOf(subgraph, names, step, end - start - in_callees)) {
      kernel.start_microseconds += start;
      if (subgraph.index() != entry_) kernel.name += Text(" in subgraph ", subgraph.index());
      Add({step.info().nodes.front(), position++}, std::move(kernel));
    }
    own_time_ += Now() - end;
  }

  std::vector<KernelTime> Take() && {
    std::ranges::stable_sort(kernels_, {}, &KernelTime::start_microseconds);
    return std::move(kernels_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  // Not the step itself, since a loop may have its body prepared again.
  using Identity = std::pair<const Node*, int>;

  struct OpenStep {
    double start = 0;
    double in_callees = 0;
  };

  double Now() const {
    return std::chrono::duration<double, std::micro>(Clock::now() - origin_).count() - own_time_;
  }

  void Add(const Identity& identity, KernelTime kernel) {
    const auto [row, is_new] = rows_.emplace(identity, kernels_.size());
    if (is_new) return kernels_.push_back(std::move(kernel));
    kernels_[row->second].microseconds += kernel.microseconds;
    kernels_[row->second].multiply_accumulates += kernel.multiply_accumulates;
  }

  int entry_;
  std::map<int, NodeNames> names_;  // By subgraph.
  std::vector<OpenStep> open_;
  std::vector<KernelTime> kernels_;
  std::map<Identity, size_t> rows_;
  Clock::time_point origin_ = Clock::now();
  double own_time_ = 0;
};

}  // namespace

Result<std::vector<KernelTime>> Profile(Interpreter& interpreter) try {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  Profiler profiler(impl.selected_index());
  BATON_RETURN_IF_ERROR(impl.Invoke(&profiler));
  return std::move(profiler).Take();
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
