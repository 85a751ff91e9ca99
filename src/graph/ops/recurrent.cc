// Operators that carry state from one time step to the next in variable tensors.

#include "graph/ops/recurrent.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>
#include <utility>

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "graph/ops/families.h"

namespace baton {
namespace {

using enum DataType;

bool IsRnn(Op op) {
  return op == Op::kRnn || op == Op::kUnidirectionalSequenceRnn ||
         op == Op::kBidirectionalSequenceRnn;
}

// An operand of these operators is better known by its role than by its position, which may be 47.
struct Role {
  std::string_view name;
  std::string_view owner = {};
};

void AppendText(std::string& text, const Role& role) {
  text += Text("the ", role.owner, role.name);
}

Status CheckPresent(const TensorView* tensor, Role role) {
  return tensor != nullptr ? Status() : InvalidArgument("it lacks ", role);
}

Status CheckMatrix(const TensorView* tensor, Role role) {
  BATON_RETURN_IF_ERROR(CheckPresent(tensor, role));
  if (tensor->rank() == 2 && tensor->elements() > 0) return {};
  return InvalidArgument(role, " must be a matrix that is not empty, not ", tensor->shape);
}

// With `by_row`, a matrix may have a scale for each row.
Status CheckEncoding(const TensorView& tensor, Role role, TypeSet types, bool by_row = false) {
  if (!types.contains(tensor.type())) {
    return Unimplemented("Baton takes ", role, " as ", types, ", not as ", tensor.type());
  }
  const Quantization& table = tensor.quantization();
  if (!table.per_channel()) return {};
  if (!by_row)
    return Unimplemented("Baton takes one scale for ", role, ", not one for each channel");
  if (table.axis == 0 && table.block_size == 0 && std::ssize(table.scales) == tensor.shape[0])
    return {};
  return Unimplemented("Baton takes one scale for ", role, ", or one for each row");
}

Status CheckCentred(const TensorView& tensor, Role role) {
  for (int32_t zero : tensor.quantization().zero_points) {
    if (zero != 0) return Unimplemented("Baton takes a zero point of 0 for ", role, ", not ", zero);
  }
  return {};
}

// Of an optional operand.
Status CheckOperand(const TensorView* tensor, Role role, TypeSet types, const Shape& shape,
                    bool by_row = false) {
  if (tensor == nullptr) return {};
  if (tensor->shape == shape) return CheckEncoding(*tensor, role, types, by_row);
  return InvalidArgument(role, " must be ", shape, ", not ", tensor->shape);
}

// An integer bias has the scales of its weights, so its own are never read.
Status CheckParameter(const TensorView* tensor, Role role, TypeSet types, const Shape& shape) {
  if (tensor == nullptr) return {};
  const bool by_row = tensor->type() == kInt32 || (shape.rank() == 2 && tensor->type() != kInt16);
  BATON_RETURN_IF_ERROR(CheckOperand(tensor, role, types, shape, by_row));
  return CheckCentred(*tensor, role);
}

// As in TFLite, only its size matters.
Status CheckState(const TensorView* tensor, Role role, TypeSet types, int64_t batch,
                  int64_t width) {
  BATON_RETURN_IF_ERROR(CheckPresent(tensor, role));
  if (tensor->storage != Storage::kVariable) {
    return InvalidArgument(role, " must be a variable tensor");
  }
  if (tensor->elements() / width != batch || tensor->elements() % width != 0) {
    return InvalidArgument(role, " is ", tensor->shape, ", but must hold ", width,
                           " elements for each of a batch of ", batch);
  }
  return CheckEncoding(*tensor, role, types);
}

// The types of a node's parameters: all float, integer weights in a float node, or all integer.
struct ParameterTypes {
  TypeSet weights;
  TypeSet elementwise;
  TypeSet bias;
  TypeSet cell;
};

ParameterTypes TypesFor(const TensorView& input, const TensorView& weights) {
  if (input.type() == kInt8) return {{kInt8}, {kInt16}, {kInt32}, {kInt16}};
  if (weights.type() == kFloat32) return {kFloatType, kFloatType, kFloatType, kFloatType};
  return {kByteTypes, kFloatType | kByteTypes, kFloatType, kFloatType};
}

Status CheckGate(const RecurrentLayer& layer, const RecurrentLayer::Gate& gate,
                 std::string_view owner, const ParameterTypes& types) {
  const int64_t cells = layer.cells();
  const Role input = {"input weights", owner};
  BATON_RETURN_IF_ERROR(CheckPresent(gate.input_weights, input));
  BATON_RETURN_IF_ERROR(
      CheckParameter(gate.input_weights, input, types.weights, {cells, layer.input->shape.back()}));

  const Role auxiliary = {"auxiliary weights", owner};
  if (layer.auxiliary != nullptr) {
    BATON_RETURN_IF_ERROR(CheckPresent(gate.auxiliary_weights, auxiliary));
    BATON_RETURN_IF_ERROR(CheckParameter(gate.auxiliary_weights, auxiliary, types.weights,
                                         {cells, layer.auxiliary->shape.back()}));
  } else if (gate.auxiliary_weights != nullptr) {
    return InvalidArgument(auxiliary, " have no input");
  }

  const Role recurrent = {"recurrent weights", owner};
  BATON_RETURN_IF_ERROR(CheckPresent(gate.recurrent_weights, recurrent));
  const bool diagonal = gate.recurrent_weights->rank() == 1 && cells == layer.outputs() &&
                        layer.input->type() == kFloat32;
  BATON_RETURN_IF_ERROR(CheckParameter(gate.recurrent_weights, recurrent,
                                       diagonal ? types.elementwise : types.weights,
                                       diagonal ? Shape{cells} : Shape{cells, layer.outputs()}));

  BATON_RETURN_IF_ERROR(
      CheckParameter(gate.peephole, {"peephole weights", owner}, types.elementwise, {cells}));
  BATON_RETURN_IF_ERROR(
      CheckParameter(gate.norm, {"normalization factors", owner}, types.elementwise, {cells}));
  BATON_RETURN_IF_ERROR(CheckPresent(gate.bias, {"bias", owner}));
  return CheckParameter(gate.bias, {"bias", owner}, types.bias, {cells});
}

Status CheckSequence(const Operands& node, const TensorView* sequence, Role role) {
  if (sequence == nullptr) return {};
  Shape shape = node.input(0).shape;
  if (sequence->rank() > 0) shape.back() = sequence->shape.back();
  return CheckOperand(sequence, role, {node.input(0).type()}, shape);
}

Status CheckIntermediates(const RecurrentLayer& layer, const RecurrentAttributes& options) {
  const auto usable = [](ByteProducts::Encoding byte) {
    return byte.scale > 0 && std::isfinite(byte.scale) && std::in_range<int8_t>(byte.zero_point);
  };
  bool complete = usable({options.hidden_scale, options.hidden_zero_point});
  for (int g = 0; g < kGateCount; ++g) {
    const RecurrentLayer::Gate& gate = layer.gates[g];
    complete &= gate.norm == nullptr || usable({options.gate_scales[g]});
    if (!options.byte_products || !gate.exists()) continue;
    if (gate.norm == nullptr || layer.projection == nullptr) {
      return InvalidArgument("an LSTM with 8-bit gates needs layer normalization and a projection");
    }
    const ByteProducts& products = (*options.byte_products)[g];
    complete &= usable(products.input) && usable(products.recurrent);
  }
  if (!complete) return InvalidArgument("an integer LSTM needs quantized intermediate tensors");
  if (options.activation == kTanhActivation) return {};
  return Unimplemented("Baton lacks integer LSTMs whose activation is not TANH");
}

Status CheckLayer(const Operands& node, const RecurrentLayer& layer) {
  BATON_RETURN_IF_ERROR(CheckSequence(node, layer.input, {"input"}));
  BATON_RETURN_IF_ERROR(CheckSequence(node, layer.auxiliary, {"auxiliary input"}));
  const RecurrentLayer::Gate& main = layer.gates[kCellGate];
  BATON_RETURN_IF_ERROR(CheckMatrix(main.input_weights, {"input weights"}));
  const ParameterTypes types = TypesFor(*layer.input, *main.input_weights);
  if (layer.projection != nullptr || layer.projection_bias != nullptr) {
    const Role weights = {"projection weights"};
    BATON_RETURN_IF_ERROR(CheckMatrix(layer.projection, weights));
    BATON_RETURN_IF_ERROR(
        CheckParameter(layer.projection, weights, types.weights, {layer.outputs(), layer.cells()}));
    BATON_RETURN_IF_ERROR(
        CheckParameter(layer.projection_bias, {"projection bias"}, types.bias, {layer.outputs()}));
  }
  const int64_t batch = LayoutOfSequence(node).batch;
  BATON_RETURN_IF_ERROR(
      CheckState(layer.hidden, {"hidden state"}, {layer.input->type()}, batch, layer.outputs()));
  if (IsRnn(node.op())) return CheckGate(layer, main, "", types);

  constexpr std::string_view kOwners[] = {"input gate's ", "forget gate's ", "cell gate's ",
                                          "output gate's "};
  for (int g = 0; g < kGateCount; ++g) {
    const RecurrentLayer::Gate& gate = layer.gates[g];
    if (g == kInputGate && !gate.exists() && gate.recurrent_weights == nullptr) continue;
    BATON_RETURN_IF_ERROR(CheckGate(layer, gate, kOwners[g], types));
  }
  BATON_RETURN_IF_ERROR(CheckState(layer.cell, {"cell state"}, types.cell, batch, layer.cells()));
  BATON_RETURN_IF_ERROR(CheckCentred(*layer.cell, {"cell state"}));
  if (layer.input->type() == kFloat32) return {};
  return CheckIntermediates(layer, node.attributes<RecurrentAttributes>());
}

Status CheckOutputCount(const Operands& node, int count) {
  if (node.output_count() == count) return {};
  return InvalidArgument("it has ", Counted(node.output_count(), "output"), ", but makes ", count);
}

Status Recurrence(const Operands& node) {
  BATON_RETURN_IF_ERROR(
      CheckRank(node, 0, node.op() == Op::kRnn || node.op() == Op::kLstm ? 2 : 3));
  const int directions = CountDirections(node.op());
  const int outputs = node.attributes<RecurrentAttributes>().merge_outputs ? 1 : directions;
  BATON_RETURN_IF_ERROR(CheckOutputCount(node, outputs));
  for (int i = 0; i < outputs; ++i) {
    BATON_RETURN_IF_ERROR(CheckEncoding(node.output(i), {"output"}, {node.input(0).type()}));
    node.output(i).shape = node.input(0).shape;
    node.output(i).shape.back() = 0;
  }
  for (int direction = 0; direction < directions; ++direction) {
    const RecurrentLayer layer = LayerOf(node, direction);
    BATON_RETURN_IF_ERROR(CheckLayer(node, layer));
    node.output(std::min(direction, outputs - 1)).shape.back() += layer.outputs();
  }
  return {};
}

// Its weights are [4 * cells, inputs + cells]. Its state need not be in variables.
Status BasicLstm(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckOutputCount(node, 4));
  for (int i = 0; i < 5; ++i) {
    if (!node.has_input(i)) return InvalidArgument("input ", i, " is missing");
  }
  BATON_RETURN_IF_ERROR(CheckRank(node, 0, 2));
  BATON_RETURN_IF_ERROR(CheckRank(node, 1, 2));
  BATON_RETURN_IF_ERROR(CheckEncoding(node.input(0), {"input"}, {kFloat32, kUint8}));
  const auto& options = node.attributes<RecurrentAttributes>();
  if (options.activation != kTanhActivation || options.cell_clip > 0) {
    return Unimplemented("a basic LSTM takes only the activation TANH, and no clipping");
  }
  const bool is_float = node.input(0).type() == kFloat32;
  const TypeSet narrow = {node.input(0).type()};
  const TypeSet wide = {is_float ? kFloat32 : kInt16};
  const int64_t batch = node.input(0).shape[0];
  const int64_t cells = node.input(1).shape[1];
  const int64_t depth = node.input(0).shape[1] + cells;
  BATON_RETURN_IF_ERROR(CheckOperand(&node.input(1), {"hidden state"}, narrow, {batch, cells}));
  BATON_RETURN_IF_ERROR(CheckOperand(&node.input(2), {"weights"}, narrow, {4 * cells, depth}));
  BATON_RETURN_IF_ERROR(
      CheckOperand(&node.input(3), {"bias"}, {is_float ? kFloat32 : kInt32}, {4 * cells}));
  BATON_RETURN_IF_ERROR(CheckOperand(&node.input(4), {"cell state"}, wide, {batch, cells}));
  const int64_t widths[] = {cells, cells, depth, 4 * cells};
  for (int i = 0; i < 4; ++i) {
    BATON_RETURN_IF_ERROR(CheckEncoding(node.output(i), {"output"}, i % 2 == 0 ? narrow : wide));
    node.output(i).shape = {batch, widths[i]};
  }
  return {};
}

constexpr TypeSet kLstmTypes = {kFloat32, kInt8};

Status Lstm(const Operands& node) {
  if (node.attributes<RecurrentAttributes>().basic) return BasicLstm(node);
  BATON_RETURN_IF_ERROR(CheckType(node, 0, kLstmTypes));
  return Recurrence(node);
}

// (input, feature weights [filters, inputs], time weights [filters, memory], bias, state)
Status Svdf(const Operands& node) {
  BATON_RETURN_IF_ERROR(CheckRank(node, 0, 2));
  BATON_RETURN_IF_ERROR(CheckLikeOutput(node, 0));
  const TensorView& input = node.input(0);
  const TensorView& features = node.input(1);
  const TensorView& times = node.input(2);
  BATON_RETURN_IF_ERROR(CheckMatrix(&features, {"feature weights"}));
  BATON_RETURN_IF_ERROR(CheckMatrix(&times, {"time weights"}));
  const auto& options = node.attributes<SvdfAttributes>();
  const int64_t filters = features.shape[0];
  if (options.rank <= 0 || filters % options.rank != 0) {
    return InvalidArgument("its rank ", options.rank, " does not divide its ",
                           Counted(filters, "filter"));
  }
  node.output().shape = {input.shape[0], filters / options.rank};

  const ParameterTypes types = TypesFor(input, features);
  BATON_RETURN_IF_ERROR(
      CheckParameter(&features, {"feature weights"}, types.weights, {filters, input.shape[1]}));
  BATON_RETURN_IF_ERROR(
      CheckParameter(&times, {"time weights"}, types.elementwise, {filters, times.shape[1]}));
  BATON_RETURN_IF_ERROR(
      CheckParameter(node.optional_input(3), {"bias"}, types.bias, {filters / options.rank}));
  BATON_RETURN_IF_ERROR(
      CheckState(node.optional_input(4), {"state"}, types.cell, input.shape[0], times.elements()));
  if (input.type() == kInt8 && options.activation != CellActivation{.bounds = kReluBounds}) {
    return Unimplemented("Baton lacks an integer SVDF whose activation is not RELU");
  }
  return CheckCentred(node.input(4), {"state"});
}

constexpr OpDefinition kRecurrentOps[] = {
    {Op::kBidirectionalSequenceLstm,
     "BIDIRECTIONAL_SEQUENCE_LSTM",
     {1, 48},
     kFloatType,
     Recurrence,
     {},
     {1, 2}},
    {Op::kBidirectionalSequenceRnn,
     "BIDIRECTIONAL_SEQUENCE_RNN",
     {9, 12},
     kFloatType,
     Recurrence,
     {},
     {1, 2}},
    {Op::kLstm, "LSTM", {1, 24}, kFloatType | kByteTypes, Lstm, {}, {1, 4}},
    {Op::kRnn, "RNN", {5}, kFloatType, Recurrence},
    {Op::kSvdf, "SVDF", {3, 5}, kLstmTypes, Svdf},
    {Op::kUnidirectionalSequenceLstm,
     "UNIDIRECTIONAL_SEQUENCE_LSTM",
     {1, 24},
     kLstmTypes,
     Recurrence},
    {Op::kUnidirectionalSequenceRnn, "UNIDIRECTIONAL_SEQUENCE_RNN", {5}, kFloatType, Recurrence},
};

// (input, then for each direction: input weights, recurrent weights, bias, state; then the
// auxiliary input and its weights for each direction)
RecurrentLayer RnnLayer(const Operands& node, int direction) {
  const int first = 1 + 4 * direction;
  RecurrentLayer layer = {.auxiliary = node.optional_input(9), .hidden = &node.input(first + 3)};
  layer.gates[kCellGate] = {.input_weights = &node.input(first),
                            .auxiliary_weights = node.optional_input(10 + direction),
                            .recurrent_weights = &node.input(first + 1),
                            .bias = &node.input(first + 2)};
  return layer;
}

// (input, then for each direction: 4 input weights, 4 recurrent weights, 3 peepholes, 4 biases, the
// projection and its bias; then each direction's hidden and cell states; then either 4
// normalizations, or the auxiliary input and 4 weights for each direction)
RecurrentLayer LstmLayer(const Operands& node, int direction) {
  const bool both = CountDirections(node.op()) == 2;
  const int first = 1 + 17 * direction;
  const int state = both ? 35 + 2 * direction : 18;
  RecurrentLayer layer = {.auxiliary = node.optional_input(39),
                          .projection = node.optional_input(first + 15),
                          .projection_bias = node.optional_input(first + 16),
                          .hidden = node.optional_input(state),
                          .cell = node.optional_input(state + 1)};
  for (int g = 0; g < kGateCount; ++g) {
    layer.gates[g] = {
        .input_weights = node.optional_input(first + g),
        .auxiliary_weights = node.optional_input(40 + 4 * direction + g),
        .recurrent_weights = node.optional_input(first + 4 + g),
        .peephole = g == kCellGate ? nullptr : node.optional_input(first + 8 + std::min(g, 2)),
        .bias = node.optional_input(first + 11 + g),
        .norm = both ? nullptr : node.optional_input(20 + g)};
  }
  return layer;
}

}  // namespace

int CountDirections(Op op) {
  return op == Op::kBidirectionalSequenceLstm || op == Op::kBidirectionalSequenceRnn ? 2 : 1;
}

RecurrentLayer LayerOf(const Operands& node, int direction) {
  RecurrentLayer layer = IsRnn(node.op()) ? RnnLayer(node, direction) : LstmLayer(node, direction);
  layer.input = &node.input(0);
  // An auxiliary input with no weights of its own is what the backward direction reads.
  if (layer.auxiliary != nullptr && layer.gates[kCellGate].auxiliary_weights == nullptr) {
    if (direction == 1) layer.input = layer.auxiliary;
    layer.auxiliary = nullptr;
  }
  return layer;
}

SequenceLayout LayoutOfSequence(const Operands& node) {
  const Shape& input = node.input(0).shape;
  if (input.rank() == 2) return {.steps = 1, .batch = input[0], .time_major = true};
  const bool time_major = node.attributes<RecurrentAttributes>().time_major;
  return {input[time_major ? 0 : 1], input[time_major ? 1 : 0], time_major};
}

std::span<const OpDefinition> RecurrentOps() { return kRecurrentOps; }

}  // namespace baton
