#include "graph/ops/recurrent.h"

#include <optional>
#include <string_view>
#include <utility>

#include "base/errors.h"
#include "export/rules/families.h"

namespace baton::tflite {
namespace {

void SetCell(Draft& draft, const CellActivation& activation, bool asymmetric_inputs) {
  std::optional<std::string_view> name = FusedName(activation.bounds);
  if (activation.curve != CellActivation::Curve::kLinear) {
    if (activation.bounds != Clamp()) name.reset();
    if (name) name = activation == kTanhActivation ? "TANH" : "SIGN_BIT";
  }
  if (!name) draft.Fail(Unimplemented("TFLite lacks this activation in a recurrent cell"));
  draft.Set(kActivationOption, name.value_or("NONE"));
  draft.Set("asymmetric_quantize_inputs", asymmetric_inputs);
}

// An integer LSTM has one for each gate and one for the hidden state, or else three for each gate.
void AddIntermediates(Draft& draft, const RecurrentAttributes& cell) {
  const auto add = [&](DataType type, ByteProducts::Encoding encoding) {
    TensorInfo tensor = {.type = type, .shape = {0}};
    if (encoding.scale != 0) tensor.quantization = {{encoding.scale}, {encoding.zero_point}};
    draft.op().intermediates.push_back(draft.AddTensor(std::move(tensor)));
  };
  for (int gate = 0; gate < kGateCount; ++gate) {
    add(DataType::kInt16, {cell.gate_scales[gate]});
    if (!cell.byte_products) continue;
    add(DataType::kInt8, (*cell.byte_products)[gate].input);
    add(DataType::kInt8, (*cell.byte_products)[gate].recurrent);
  }
  if (!cell.byte_products) add(DataType::kInt8, {cell.hidden_scale, cell.hidden_zero_point});
}

void Rnn(Draft& draft) {
  const auto& cell = draft.attributes<RecurrentAttributes>();
  const Op op = draft.node().op;
  SetCell(draft, cell.activation, cell.asymmetric_inputs);
  if (op != Op::kRnn && op != Op::kLstm) draft.Set("time_major", cell.time_major);
  if (CountDirections(op) == 2) draft.Set("merge_outputs", cell.merge_outputs);
}

void Lstm(Draft& draft) {
  constexpr int kRecurrentToCellWeights = 7;
  const auto& cell = draft.attributes<RecurrentAttributes>();
  Rnn(draft);
  draft.Set("cell_clip", cell.cell_clip);
  draft.Set("proj_clip", cell.projection_clip);
  if (cell.hidden_scale != 0) AddIntermediates(draft, cell);
  if (draft.node().op == Op::kLstm) draft.Set("kernel_type", cell.basic ? "BASIC" : "FULL");
  if (draft.node().op == Op::kUnidirectionalSequenceLstm) {
    draft.Set("diagonal_recurrent_tensors", draft.input(kRecurrentToCellWeights).shape.rank() == 1);
  }
}

void Svdf(Draft& draft) {
  const auto& svdf = draft.attributes<SvdfAttributes>();
  draft.Set("rank", svdf.rank);
  SetCell(draft, svdf.activation, svdf.asymmetric_inputs);
}

constexpr Rule kRecurrentRules[] = {
    {Op::kBidirectionalSequenceLstm, "BidirectionalSequenceLSTMOptions", Lstm},
    {Op::kBidirectionalSequenceRnn, "BidirectionalSequenceRNNOptions", Rnn},
    {Op::kLstm, "LSTMOptions", Lstm},
    {Op::kRnn, "RNNOptions", Rnn},
    {Op::kSvdf, "SVDFOptions", Svdf},
    {Op::kUnidirectionalSequenceLstm, "UnidirectionalSequenceLSTMOptions", Lstm},
    {Op::kUnidirectionalSequenceRnn, "SequenceRNNOptions", Rnn},
};

}  // namespace

std::span<const Rule> RecurrentRules() { return kRecurrentRules; }

}  // namespace baton::tflite
