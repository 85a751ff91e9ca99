#include "delegates/plugin/program.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/ascii.h"
#include "base/errors.h"
#include "delegates/plugin/call.h"
#include "delegates/plugin/graph_view.h"

namespace baton::plugin {
namespace {

// Of the struct as it was first released.
constexpr size_t kLeastKernelSize = offsetof(BatonPluginKernel, nodes) + sizeof(const int32_t*);

// As "mul 9 -> add 10".
std::string NameForNodes(const BatonPluginGraph& graph, std::span<const int32_t> nodes) {
  std::string name;
  for (int32_t index : nodes) {
    const BatonPluginNode& node = *graph.nodes[index];
    name += Text(name.empty() ? "" : " -> ", Lowercase(node.op));
    if (node.file_index >= 0) name += Text(" ", node.file_index);
  }
  return name.empty() ? "unnamed" : name;
}

// Gathers the kernels that a plugin lists, and checks them.
struct KernelCollector {
  static void Add(const BatonPluginKernelList* list, const BatonPluginKernel* kernel) {
    auto& self = *static_cast<KernelCollector*>(list->context);
    if (self.status.ok()) self.trap.Run([&] { self.status = self.TryToAdd(kernel); });
  }

  Status TryToAdd(const BatonPluginKernel* kernel) {
    const std::string which = Text("the plugin's kernel ", kernels.size());
    if (kernel == nullptr || kernel->struct_size < kLeastKernelSize) {
      return BackendFailure(which, " is null, or its struct_size is not set");
    }
    if (kernel->node_count < 0 || (kernel->node_count > 0 && kernel->nodes == nullptr)) {
      return BackendFailure(which, " has no list of its ", Counted(kernel->node_count, "node"));
    }
    const std::span<const int32_t> nodes(kernel->nodes, kernel->node_count);
    std::set<int> originals;
    for (int32_t node : nodes) {
      if (node < 0 || node >= view.get().node_count) {
        return BackendFailure(which, " lists node ", node, ", but the partition has ",
                              Counted(view.get().node_count, "node"));
      }
      originals.insert(view.OriginalOf(node));
    }
    const std::string name = OneLine(kernel->name);
    kernels.push_back({.name = name.empty() ? NameForNodes(view.get(), nodes) : name,
                       .algorithm = OneLine(kernel->algorithm),
                       .nodes = {originals.begin(), originals.end()},
                       .is_transfer = kernel->is_transfer});
    return {};
  }

  const GraphView& view;
  std::vector<KernelInfo> kernels = {};
  Status status = {};
  Trap trap = {};
};

struct ByteCollector {
  static void Append(const BatonPluginWriter* writer, const void* more, size_t size) {
    auto& self = *static_cast<ByteCollector*>(writer->context);
    if (more == nullptr) return;
    self.trap.Run([&] { self.bytes.append(static_cast<const char*>(more), size); });
  }

  std::string bytes;
  Trap trap;
};

bool IsCancelled(const BatonPluginRun* run) {
  return static_cast<const Invocation*>(run->context)->cancelled;
}

double PlausibleTime(double microseconds) {
  return std::isfinite(microseconds) ? std::max(microseconds, 0.0) : 0;
}

class PluginExecutor final : public Executor {
 public:
  // With no `listed_kernels`, it times the whole run itself.
  PluginExecutor(const BatonPlugin& table, void* program, const BatonPluginGraph& partition,
                 size_t listed_kernels)
      : table_(table),
        program_(program),
        inputs_(partition.input_count),
        outputs_(partition.output_count),
        starts_(listed_kernels),
        durations_(listed_kernels) {}

  Status Make() {
    return executor_.Make(table_.destroy_executor, [&](void** made, const BatonPluginCall* call) {
      return table_.create_executor != nullptr ? table_.create_executor(program_, made, call)
                                               : BatonPluginStatus{kBatonPluginOk};
    });
  }

  Status Run(const Invocation& invocation) override {
    if (invocation.times.empty()) return RunPlugin(invocation, nullptr, nullptr);
    if (starts_.empty()) {
      const auto start = std::chrono::steady_clock::now();
      BATON_RETURN_IF_ERROR(RunPlugin(invocation, nullptr, nullptr));
      const std::chrono::duration<double, std::micro> time =
          std::chrono::steady_clock::now() - start;
      invocation.times.front() = {0, time.count()};
      return {};
    }
    BATON_RETURN_IF_ERROR(RunPlugin(invocation, starts_.data(), durations_.data()));
    for (size_t k = 0; k < starts_.size(); ++k) {
      invocation.times[k] = {PlausibleTime(starts_[k]), PlausibleTime(durations_[k])};
    }
    return {};
  }

 private:
  Status RunPlugin(Invocation invocation, double* starts, double* durations) {
    std::ranges::copy(invocation.inputs, inputs_.begin());
    std::ranges::copy(invocation.outputs, outputs_.begin());
    const BatonPluginRun run = {.struct_size = sizeof(BatonPluginRun),
                                .context = &invocation,
                                .inputs = inputs_.data(),
                                .outputs = outputs_.data(),
                                .is_cancelled = IsCancelled,
                                .kernel_starts = starts,
                                .kernel_durations = durations};
    Call call;
    const BatonPluginStatus status = table_.run(program_, executor_.get(), &run, call.get());
    if (status == kBatonPluginCancelled && invocation.cancelled) {
      return {StatusCode::kCancelled, "cancelled"};
    }
    return call.Finish(status);
  }

  const BatonPlugin& table_;
  void* program_;
  Handle executor_;
  std::vector<const void*> inputs_;
  std::vector<void*> outputs_;
  std::vector<double> starts_;
  std::vector<double> durations_;
};

class PluginProgram final : public Program {
 public:
  PluginProgram(std::shared_ptr<const Device> device, const Graph& partition)
      : device_(std::move(device)), view_(std::make_unique<const GraphView>(partition)) {}

  Status Make(const ProgramMaker& make, const Logger& log) {
    return program_.Make(
        table().destroy_program,
        [&](void** made, const BatonPluginCall* call) { return make(&view_->get(), made, call); },
        &log);
  }

  Status ListKernels() {
    KernelCollector collector = {*view_};
    const BatonPluginKernelList list = {sizeof(list), &collector, KernelCollector::Add};
    if (table().list_kernels != nullptr) table().list_kernels(program_.get(), &list);
    listed_kernels_ = collector.kernels.size();
    if (listed_kernels_ == 0) {
      std::vector<int32_t> all(view_->get().node_count);
      std::iota(all.begin(), all.end(), 0);
      const BatonPluginKernel whole = {.struct_size = sizeof(whole),
                                       .name = nullptr,
                                       .algorithm = nullptr,
                                       .is_transfer = false,
                                       .node_count = view_->get().node_count,
                                       .nodes = all.data()};
      list.add(&list, &whole);
    }
    collector.trap.Rethrow();
    kernels_ = std::move(collector.kernels);
    return collector.status;
  }

  std::span<const KernelInfo> kernels() const override { return kernels_; }

  Result<std::unique_ptr<Executor>> Instantiate() const override {
    auto executor =
        std::make_unique<PluginExecutor>(table(), program_.get(), view_->get(), listed_kernels_);
    BATON_RETURN_IF_ERROR(executor->Make());
    return executor;
  }

  Result<SharedBytes> Save() const override {
    if (table().save == nullptr) return Unimplemented("the plugin cannot save programs");
    ByteCollector saved;
    const BatonPluginWriter writer = {sizeof(writer), &saved, ByteCollector::Append};
    Call call;
    BATON_RETURN_IF_ERROR(call.Finish(table().save(program_.get(), &writer, call.get())));
    saved.trap.Rethrow();
    return SharedBytes::CopyOf(std::as_bytes(std::span(saved.bytes)));
  }

 private:
  const BatonPlugin& table() const { return device_->library.table; }

  std::shared_ptr<const Device> device_;
  std::unique_ptr<const GraphView> view_;
  Handle program_;
  std::vector<KernelInfo> kernels_;
  size_t listed_kernels_ = 0;
};

}  // namespace

Result<std::unique_ptr<Program>> MakeProgram(std::shared_ptr<const Device> device,
                                             const Graph& partition, const Logger& log,
                                             const ProgramMaker& make) {
  auto program = std::make_unique<PluginProgram>(std::move(device), partition);
  BATON_RETURN_IF_ERROR(program->Make(make, log));
  BATON_RETURN_IF_ERROR(program->ListKernels());
  return program;
}

}  // namespace baton::plugin
