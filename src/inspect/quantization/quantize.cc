#include "baton/quantize.h"

#include <algorithm>
#include <climits>
#include <memory>
#include <utility>

#include "base/errors.h"
#include "base/memory_budget.h"
#include "export/tflite.h"
#include "import/import.h"
#include "inspect/diagnosis/shadow.h"
#include "inspect/quantization/float_graph.h"
#include "inspect/quantization/losses.h"
#include "inspect/quantization/samples.h"
#include "inspect/quantization/tally.h"

namespace baton {
namespace quantization {
namespace {

// Each run compares every tensor of the model, and a few runs rank the layers as well as many.
constexpr int kLayerSamples = 16;

class Calibrator final : public StepObserver {
 public:
  explicit Calibrator(const Graph& graph) : tallies_(graph.tensors.size()) {}

  void AfterStep(const Subgraph& subgraph, const Step& step) override {
    Count(subgraph, step.info().outputs);
  }

  void Count(const Subgraph& subgraph, std::span<const TensorId> ids) {
    for (TensorId id : ids) {
      const TensorView& tensor = subgraph.tensors()[id];
      if (tensor.type() != DataType::kFloat32) continue;
      tallies_[id].Add(tensor.values<float>(), tensor.rank() > 0 ? tensor.shape.back() : 1);
    }
  }

  std::vector<Observation> Summarize(DataType type) const {
    std::vector<Observation> observations;
    for (const Tally& tally : tallies_) {
      observations.push_back(tally.Summarize((1 << ElementBits(type)) - 1));
    }
    return observations;
  }

 private:
  std::vector<Tally> tallies_;
};

// One call of Quantize.
class Job {
 public:
  Job(Interpreter& original, const Calibration& calibration, const QuantizeOptions& options)
      : original_(original),
        impl_(Interpreter::Impl::Of(original)),
        options_(options),
        samples_(calibration, options, original) {}

  Result<QuantizedModel> Run() {
    BATON_RETURN_IF_ERROR(CheckQuantizable(impl_.selected().graph()));
    BATON_RETURN_IF_ERROR(samples_.RunFirst());
    BATON_ASSIGN_OR_RETURN(const Graph floats,
                           MakeFloatGraph(impl_.selected(), options_.activations));
    WarnOfWhatIsLost();
    BATON_ASSIGN_OR_RETURN(const std::vector<Observation> observations, Calibrate(floats));
    BATON_ASSIGN_OR_RETURN(const QuantizedGraph quantized,
                           QuantizeGraph(floats, observations, options_.activations));

    QuantizedModel result;
    for (const auto& [node, reason] : quantized.remainders) {
      result.float_nodes.push_back(
          {DescribeNode(quantized.graph, quantized.graph.nodes[node]), reason});
    }
    if (quantized.layers.empty()) return NothingToQuantize(result.float_nodes);
    BATON_ASSIGN_OR_RETURN(result.file, Export(quantized.graph));
    BATON_ASSIGN_OR_RETURN(result.outputs, MeasureOutputs(result.file));
    BATON_ASSIGN_OR_RETURN(result.layers, MeasureLayers(floats, quantized));
    return result;
  }

 private:
  static Status NothingToQuantize(const std::vector<QuantizedModel::FloatNode>& nodes) {
    if (nodes.empty()) return InvalidArgument("the model has no float32 node to quantize");
    return Unimplemented("no node of the model can be quantized; the first is ", nodes[0].name,
                         ": ", nodes[0].reason);
  }

  void WarnOfWhatIsLost() const {
    const Graph& graph = impl_.selected().graph();
    for (int i = 0; i < original_.input_count(); ++i) {
      if (!graph.tensors[graph.inputs[i]].has_open_dimensions) continue;
      const Tensor input = original_.input(i);
      impl_.log(LogLevel::kWarning, Text("input ", i, " ", Quoted(input.name()),
                                         " has open dimensions, which become ", input.shape()));
    }
    for (const Signature& signature : impl_.model->module.signatures) {
      if (&signature == impl_.signature) continue;
      impl_.log(LogLevel::kWarning, Text("signature ", Quoted(signature.key),
                                         " is left out; each is quantized into a file of its own"));
    }
  }

  // Fusing nothing, so that every tensor can be seen.
  Result<Shadow> Instantiate(const Graph& graph) const {
    auto model = std::make_shared<Model::Impl>();
    model->module.graphs.push_back(graph);
    BATON_ASSIGN_OR_RETURN(Shadow shadow,
                           Interpreter::Impl::Create(model, {.threads = impl_.threads->size()}));
    shadow->node_by_node = true;
    BATON_RETURN_IF_ERROR(shadow->selected().Refresh());
    return shadow;
  }

  Status RunOnInputs(Interpreter::Impl& shadow, StepObserver* observer = nullptr) {
    shadow.selected().ResetVariables();
    return RunOnSample(shadow, impl_, Sample::kInputs, observer);
  }

  Result<std::vector<Observation>> Calibrate(const Graph& floats) {
    BATON_ASSIGN_OR_RETURN(const Shadow shadow, Instantiate(floats));
    int64_t tallies = std::ssize(floats.inputs);
    for (const Node& node : floats.nodes) tallies += std::ssize(node.outputs);
    const Result<MemoryCharge> charge = MemoryCharge::Of(tallies * Tally::kBytes);
    BATON_RETURN_IF_ERROR(Within("the histograms for calibration", charge.status()));
    Calibrator calibrator(floats);
    const auto run = [&] {
      calibrator.Count(impl_.selected(), floats.inputs);
      return RunOnInputs(*shadow, &calibrator);
    };
    BATON_RETURN_IF_ERROR(samples_.ForEach("calibrating", INT_MAX, run));
    return calibrator.Summarize(options_.activations);
  }

  Result<std::vector<std::byte>> Export(const Graph& graph) const {
    // Metadata describes graphs by their positions, which only the first one keeps.
    Result<RawMetadata> metadata =
        impl_.selected_index() == 0 ? ImportRawMetadata(impl_.model->file) : RawMetadata();
    if (!metadata.ok()) {
      impl_.log(LogLevel::kWarning,
                Text("the model's metadata is left out: ", metadata.status().message()));
      metadata = RawMetadata();
    }
    BATON_ASSIGN_OR_RETURN(const SharedBytes tables,
                           ExportTflite(graph, impl_.signature, metadata->tables.span()));
    std::vector<std::byte> file(tables.size() + metadata->archive.size());
    std::ranges::copy(metadata->archive, std::ranges::copy(tables.span(), file.begin()).out);
    return file;
  }

  // It runs the file itself, so that the figures hold for exactly what the user gets.
  Result<std::vector<QuantizedModel::Loss>> MeasureOutputs(std::span<const std::byte> file) {
    InterpreterOptions settings = options_.interpreter;
    settings.signature.reset();
    BATON_ASSIGN_OR_RETURN(const Model model, Model::FromBuffer(file));
    BATON_ASSIGN_OR_RETURN(Interpreter integers, Interpreter::Create(model, settings));
    std::vector<ErrorSum> sums(original_.output_count());
    const auto run = [&]() -> Status {
      integers.ResetState();
      for (int i = 0; i < original_.input_count(); ++i) {
        std::ranges::copy(original_.input(i).bytes(), integers.input(i).bytes().begin());
      }
      BATON_RETURN_IF_ERROR(original_.Invoke());
      BATON_RETURN_IF_ERROR(Within("the quantized model", integers.Invoke()));
      for (int i = 0; i < original_.output_count(); ++i) {
        sums[i].Add(Elements(original_.output(i)), Elements(integers.output(i)));
      }
      return {};
    };
    BATON_RETURN_IF_ERROR(samples_.ForEach("measuring outputs", INT_MAX, run));
    std::vector<QuantizedModel::Loss> losses;
    for (int i = 0; i < original_.output_count(); ++i) {
      losses.push_back(sums[i].Named(Text("output ", i, " ", Quoted(original_.output(i).name()))));
    }
    return losses;
  }

  Result<std::vector<QuantizedModel::Loss>> MeasureLayers(const Graph& floats,
                                                          const QuantizedGraph& quantized) {
    LayerProbe probe(floats, quantized);
    BATON_ASSIGN_OR_RETURN(const Shadow shadow, Instantiate(probe.graph()));
    const auto run = [&]() -> Status {
      BATON_RETURN_IF_ERROR(RunOnInputs(*shadow));
      probe.Add(shadow->selected().tensors());
      return {};
    };
    BATON_RETURN_IF_ERROR(samples_.ForEach("measuring layers", kLayerSamples, run));
    return probe.Losses();
  }

  Interpreter& original_;
  Interpreter::Impl& impl_;
  const QuantizeOptions& options_;
  Samples samples_;
};

}  // namespace
}  // namespace quantization

Result<QuantizedModel> Quantize(const Model& model, const Calibration& calibration,
                                const QuantizeOptions& options) try {
  const MemoryBudget::Scope limited(Model::Impl::Of(model).budget.get());
  if (options.activations != DataType::kInt8 && options.activations != DataType::kInt16) {
    return InvalidArgument("activations can be int8 or int16, not ", options.activations);
  }
  if (calibration.samples < 1 || !calibration.fill) {
    return InvalidArgument("calibration needs at least one sample, and a function to fill it in");
  }
  const InterpreterOptions& settings = options.interpreter;
  BATON_ASSIGN_OR_RETURN(Interpreter original,
                         Interpreter::Create(model, {.threads = settings.threads,
                                                     .signature = settings.signature,
                                                     .log = settings.log}));
  return quantization::Job(original, calibration, options).Run();
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
