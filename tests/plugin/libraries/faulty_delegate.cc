// The example plugin with faults on request, to try Baton's fallback and diagnosis on:
//   fail_node=N   accepts node N of the file, then fails to compile any partition that holds it
//   wrong_node=N  makes a few elements of node N's output wrong by 5% of that tensor's range

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "baton/plugin.h"

// The example's BatonGetPlugin, which the build renames.
extern "C" const BatonPlugin* GetExamplePlugin();

namespace {

const BatonPlugin& Example() { return *GetExamplePlugin(); }

constexpr const char* kKeys[] = {"fail_node", "wrong_node", nullptr};

struct Faults {
  std::optional<int32_t> fail_node;
  std::optional<int32_t> wrong_node;
  void* example = nullptr;
};

// One of the example's programs or executors.
using Owned = std::unique_ptr<void, void (*)(void*)>;

// The last of the graph's nodes that stands for one of the file's.
std::optional<int32_t> Find(const BatonPluginGraph& graph, std::optional<int32_t> file_index) {
  for (int32_t i = graph.node_count - 1; i >= 0; --i) {
    if (graph.nodes[i]->file_index == file_index) return i;
  }
  return std::nullopt;
}

void Spoil(std::span<float> values) {
  float min = std::numeric_limits<float>::infinity();
  float max = -min;
  for (float value : values) {
    if (!std::isfinite(value)) continue;
    min = std::min(min, value);
    max = std::max(max, value);
  }
  const double range = max > min ? double{max} - min : max == min && max != 0 ? std::abs(max) : 1;
  const size_t few = std::min<size_t>(values.size(), 3);
  for (size_t i = 0; i < few; ++i) {
    values[(2 * i + 1) * values.size() / (2 * few)] += static_cast<float>(0.05 * range);
  }
}

// Some of a partition's nodes as a program of the example's. All their results are its outputs.
struct Piece {
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  BatonPluginGraph graph = {};
  Owned program = {nullptr, Example().destroy_program};
};

// A partition with the wrong node runs as two pieces, cut after it, so that its output is in reach.
struct FaultyProgram {
  const BatonPluginGraph& graph;
  Owned whole;
  std::vector<Piece> pieces = {};
};

struct FaultyExecutor {
  std::vector<Owned> examples;
  std::vector<std::vector<float>> memory;  // For each tensor that the pieces write.
  std::vector<const void*> inputs;         // The partition's, then all the results in turn.
  std::vector<void*> results;              // For each node.
};

BatonPluginStatus Create(const BatonPluginSettings* settings, void** delegate,
                         const BatonPluginCall* call) {
  std::optional<int32_t> nodes[2];
  for (int i = 0; i < 2; ++i) {
    const char* text = settings->values[i];
    if (text == nullptr) continue;
    const char* end = text + std::strlen(text);
    const auto [stop, error] = std::from_chars(text, end, nodes[i].emplace());
    if (error != std::errc() || stop != end || *nodes[i] < 0) {
      return call->fail(call, kBatonPluginInvalidArgument,
                        "%s is \"%s\"; it must be the index of a node", kKeys[i], text);
    }
  }
  void* example = nullptr;
  if (const BatonPluginStatus status = Example().create(settings, &example, call)) return status;
  *delegate = new Faults{nodes[0], nodes[1], example};
  return kBatonPluginOk;
}

void Destroy(void* delegate) {
  const std::unique_ptr<Faults> faults(static_cast<Faults*>(delegate));
  Example().destroy(faults->example);
}

void* ExampleOf(void* delegate) { return static_cast<Faults*>(delegate)->example; }

void Validate(void* delegate, const BatonPluginGraph* graph, const BatonPluginVerdicts* verdicts) {
  const Faults& faults = *static_cast<Faults*>(delegate);
  Example().validate(faults.example, graph, verdicts);
  for (int32_t i = 0; i < graph->node_count; ++i) {
    if (graph->nodes[i]->file_index == faults.fail_node) verdicts->accept(verdicts, i);
  }
}

BatonPluginStatus AddPiece(const Faults& faults, int32_t first, int32_t end, FaultyProgram& program,
                           const BatonPluginCall* call) {
  const BatonPluginGraph& whole = program.graph;
  Piece& piece = program.pieces.emplace_back();
  piece.inputs.assign(whole.inputs, whole.inputs + whole.input_count);
  for (int32_t i = 0; i < end; ++i) {
    (i < first ? piece.inputs : piece.outputs).push_back(whole.nodes[i]->outputs[0]);
  }
  piece.graph = whole;
  piece.graph.node_count = piece.graph.output_count = end - first;
  piece.graph.nodes += first;
  piece.graph.input_count += first;
  piece.graph.inputs = piece.inputs.data();
  piece.graph.outputs = piece.outputs.data();
  void* made = nullptr;
  const BatonPluginStatus status = Example().compile(faults.example, &piece.graph, &made, call);
  piece.program.reset(made);
  return status;
}

// `make` has the example compile or restore the whole partition.
template <typename Make>
BatonPluginStatus MakeFaulty(void* delegate, const BatonPluginGraph& partition, void** result,
                             const BatonPluginCall* call, Make make) {
  const Faults& faults = *static_cast<Faults*>(delegate);
  if (Find(partition, faults.fail_node)) {
    return call->fail(call, kBatonPluginFailure, "the compiler rejects node %d, as fail_node asks",
                      *faults.fail_node);
  }
  void* whole = nullptr;
  if (const BatonPluginStatus status = make(&whole)) return status;
  auto program =
      std::make_unique<FaultyProgram>(FaultyProgram{partition, {whole, Example().destroy_program}});
  if (const std::optional<int32_t> wrong = Find(partition, faults.wrong_node)) {
    program->pieces.reserve(2);  // The example keeps pointers to their graphs.
    const int32_t cuts[] = {0, *wrong + 1, partition.node_count};
    for (int i = 0; i < 2; ++i) {
      if (const auto status = AddPiece(faults, cuts[i], cuts[i + 1], *program, call)) return status;
    }
  }
  *result = program.release();
  return kBatonPluginOk;
}

BatonPluginStatus Compile(void* delegate, const BatonPluginGraph* partition, void** program,
                          const BatonPluginCall* call) {
  return MakeFaulty(delegate, *partition, program, call, [&](void** whole) {
    return Example().compile(ExampleOf(delegate), partition, whole, call);
  });
}

BatonPluginStatus Restore(void* delegate, const BatonPluginGraph* partition, const void* bytes,
                          size_t size, void** program, const BatonPluginCall* call) {
  return MakeFaulty(delegate, *partition, program, call, [&](void** whole) {
    return Example().restore(ExampleOf(delegate), partition, bytes, size, whole, call);
  });
}

void* WholeOf(void* program) { return static_cast<FaultyProgram*>(program)->whole.get(); }

BatonPluginStatus CreateExecutor(void* handle, void** result, const BatonPluginCall* call) {
  const FaultyProgram& program = *static_cast<FaultyProgram*>(handle);
  auto executor = std::make_unique<FaultyExecutor>();
  std::vector<void*> examples;
  if (program.pieces.empty()) examples.push_back(program.whole.get());
  executor->memory.resize(program.graph.tensor_count);
  executor->inputs.resize(program.graph.input_count);
  for (const Piece& piece : program.pieces) {
    examples.push_back(piece.program.get());
    for (int32_t id : piece.outputs) {
      executor->memory[id].resize(program.graph.tensors[id]->bytes / sizeof(float));
      executor->inputs.push_back(executor->results.emplace_back(executor->memory[id].data()));
    }
  }
  for (void* example : examples) {
    void* made = nullptr;
    if (const auto status = Example().create_executor(example, &made, call)) return status;
    executor->examples.emplace_back(made, Example().destroy_executor);
  }
  *result = executor.release();
  return kBatonPluginOk;
}

BatonPluginStatus Run(void* program_handle, void* executor_handle, const BatonPluginRun* run,
                      const BatonPluginCall* call) {
  const auto& [graph, whole, pieces] = *static_cast<FaultyProgram*>(program_handle);
  auto& [examples, memory, inputs, results] = *static_cast<FaultyExecutor*>(executor_handle);
  if (pieces.empty()) return Example().run(whole.get(), examples[0].get(), run, call);

  std::copy_n(run->inputs, graph.input_count, inputs.begin());
  BatonPluginRun part = *run;
  part.inputs = inputs.data();
  part.outputs = results.data();
  if (const auto status = Example().run(pieces[0].program.get(), examples[0].get(), &part, call)) {
    return status;
  }
  Spoil(memory[pieces[0].outputs.back()]);

  const int32_t done = pieces[0].graph.node_count;
  part.outputs += done;
  if (run->kernel_starts != nullptr) {
    part.kernel_starts += done;
    part.kernel_durations += done;
  }
  if (const auto status = Example().run(pieces[1].program.get(), examples[1].get(), &part, call)) {
    return status;
  }
  for (int32_t k = done; run->kernel_starts != nullptr && k < graph.node_count; ++k) {
    run->kernel_starts[k] += run->kernel_starts[done - 1] + run->kernel_durations[done - 1];
  }
  for (int32_t i = 0; i < graph.output_count; ++i) {
    std::ranges::copy(memory[graph.outputs[i]], static_cast<float*>(run->outputs[i]));
  }
  return kBatonPluginOk;
}

}  // namespace

const BatonPlugin* BatonGetPlugin() {
  static constexpr BatonPlugin kPlugin = {
      .version = BATON_PLUGIN_VERSION,
      .struct_size = sizeof(BatonPlugin),
      .name = "faulty",
      .option_keys = kKeys,
      .create = Create,
      .destroy = Destroy,
      .fingerprint = [](void* delegate) { return Example().fingerprint(ExampleOf(delegate)); },
      .validate = Validate,
      .compile = Compile,
      .destroy_program = [](void* program) { delete static_cast<FaultyProgram*>(program); },
      .run = Run,
      .create_executor = CreateExecutor,
      .destroy_executor = [](void* executor) { delete static_cast<FaultyExecutor*>(executor); },
      .save = [](void* program, auto* writer,
                 auto* call) { return Example().save(WholeOf(program), writer, call); },
      .restore = Restore,
      .list_kernels = [](void* program,
                         auto* list) { Example().list_kernels(WholeOf(program), list); },
      .precision = [](void* delegate) { return Example().precision(ExampleOf(delegate)); },
  };
  return &kPlugin;
}
