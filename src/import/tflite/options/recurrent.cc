#include "graph/ops/recurrent.h"

#include <vector>

#include "import/tflite/options/readers.h"

namespace baton::tflite {
namespace {

template <typename Options>
Result<CellActivation> ReadCellActivation(const Options& options) {
  const wire::ActivationFunctionType code = options.fused_activation_function();
  if (code == wire::ActivationFunctionType::TANH) return kTanhActivation;
  if (code == wire::ActivationFunctionType::SIGN_BIT) {
    return CellActivation{.curve = CellActivation::Curve::kSignBit};
  }
  BATON_ASSIGN_OR_RETURN(const Clamp bounds, ReadActivation(options));
  return CellActivation{.bounds = bounds};
}

// Intermediate tensors hold only encodings. There are four for the gates and one for the hidden
// state, or else three for each gate: its sum and its two products.
Status ReadIntermediates(const StoredNode& stored, RecurrentAttributes& attributes) {
  const std::span ids = Values(stored.node.intermediates());
  const bool has_products = std::ssize(ids) == int64_t{3} * kGateCount;
  if (!has_products && ids.size() != kGateCount + 1) return {};
  std::vector<ByteProducts::Encoding> encodings;
  for (TensorId id : ids) {
    if (id < 0 || id >= std::ssize(stored.graph.tensors)) {
      return InvalidArgument("its intermediate tensor ", id, " does not exist");
    }
    const Quantization& table = stored.graph.tensors[id].quantization;
    encodings.emplace_back();
    if (table.empty() || table.zero_points.empty()) continue;
    encodings.back() = {table.scale(), table.zero_point()};
  }
  if (has_products) {
    auto& products = attributes.byte_products.emplace();
    for (int g = 0; g < kGateCount; ++g) {
      attributes.gate_scales[g] = encodings[3 * g].scale;
      products[g] = {encodings[3 * g + 1], encodings[3 * g + 2]};
    }
    attributes.hidden_scale = 0x1p-15F;
  } else {
    for (int g = 0; g < kGateCount; ++g) attributes.gate_scales[g] = encodings[g].scale;
    attributes.hidden_scale = encodings.back().scale;
    attributes.hidden_zero_point = encodings.back().zero_point;
  }
  return {};
}

// As in TFLite, the recurrent weights' rank says whether they are diagonal, and not the option.
template <typename Options>
Result<Attributes> Recurrent(const Options& options, const StoredNode& stored) {
  RecurrentAttributes attributes = {.asymmetric_inputs = options.asymmetric_quantize_inputs()};
  BATON_ASSIGN_OR_RETURN(attributes.activation, ReadCellActivation(options));
  if constexpr (requires { options.time_major(); }) attributes.time_major = options.time_major();
  if constexpr (requires { options.merge_outputs(); }) {
    attributes.merge_outputs = options.merge_outputs();
  }
  if constexpr (requires { options.cell_clip(); }) {
    attributes.cell_clip = options.cell_clip();
    attributes.projection_clip = options.proj_clip();
    BATON_RETURN_IF_ERROR(ReadIntermediates(stored, attributes));
  }
  if constexpr (requires { options.kernel_type(); }) {
    attributes.basic = options.kernel_type() == wire::LSTMKernelType::BASIC;
    if (!attributes.basic && options.kernel_type() != wire::LSTMKernelType::FULL) {
      return InvalidArgument("its kernel type has the unknown code ",
                             static_cast<int>(options.kernel_type()));
    }
  }
  return attributes;
}

// The oldest LSTMs have 18 inputs, and keep their state in the two outputs before the last.
template <typename Options>
Status ReadLstm(const StoredNode& stored, Node& node) {
  if (node.inputs.size() == 18 && node.outputs.size() >= 3) {
    for (TensorId id : std::span(node.outputs).last(3).first(2)) {
      if (id >= 0 && id < std::ssize(stored.graph.tensors)) {
        stored.graph.tensors[id].is_variable = true;
      }
      node.inputs.push_back(id);
    }
    node.outputs = {node.outputs.back()};
  }
  return Read<Recurrent<Options>>(stored, node);
}

Result<Attributes> Svdf(const wire::SVDFOptions& options) {
  BATON_ASSIGN_OR_RETURN(const CellActivation activation, ReadCellActivation(options));
  return SvdfAttributes{.rank = options.rank(),
                        .activation = activation,
                        .asymmetric_inputs = options.asymmetric_quantize_inputs()};
}

constexpr Reader kRecurrent[] = {
    {Op::kBidirectionalSequenceLstm, Read<Recurrent<wire::BidirectionalSequenceLSTMOptions>>},
    {Op::kBidirectionalSequenceRnn, Read<Recurrent<wire::BidirectionalSequenceRNNOptions>>},
    {Op::kLstm, ReadLstm<wire::LSTMOptions>},
    {Op::kRnn, Read<Recurrent<wire::RNNOptions>>},
    {Op::kSvdf, Read<Svdf>},
    {Op::kUnidirectionalSequenceLstm, ReadLstm<wire::UnidirectionalSequenceLSTMOptions>},
    {Op::kUnidirectionalSequenceRnn, Read<Recurrent<wire::SequenceRNNOptions>>},
};

}  // namespace

std::span<const Reader> RecurrentReaders() { return kRecurrent; }

}  // namespace baton::tflite
