#include "tests/support/recurrence.h"

#include <cmath>

namespace baton::test {

using enum DataType;
using enum Op;

RandomRecurrence::RandomRecurrence(Random& random, Precision precision, int size,
                                   GraphBuilder& builder)
    : batch(random.Int(1, 3)),
      depth(random.Int(1, size)),
      cells(random.Int(6, size)),
      width(cells),
      random_(random),
      precision_(precision),
      builder_(builder) {
  ChooseOptions();
  Shape shape = {batch, depth};
  if (op != kLstm && op != kRnn) {
    steps = random.OneIn(8) ? 100 / batch : random.Int(1, 4);
    shape = options.time_major ? Shape{steps, batch, depth} : Shape{batch, steps, depth};
  }
  const int directions = CountDirections(op);
  for (int i = random.Int(1, directions); i > 0; --i) {
    inputs.push_back(builder.Input(shape, input_encoding));
  }
  if (!is_rnn && random.OneIn(2)) width = random.Int(1, cells - 1);
  if (precision == Precision::kInteger) {
    options.hidden_scale = output_encoding.quantization.scale();
    options.hidden_zero_point = output_encoding.quantization.zero_point();
  }
  DrawLayers(directions);
  outputs =
      builder.AddWithOutputs(op, is_rnn ? RnnOperands() : LstmOperands(), options,
                             std::vector(options.merge_outputs ? 1 : directions, output_encoding));
}

void RandomRecurrence::ChooseOptions() {
  options.activation = kTanhActivation;
  options.time_major = random_.OneIn(2);
  options.asymmetric_inputs = random_.OneIn(2);
  options.cell_clip = random_.Pick({0.0F, 0.3F});
  if (precision_ == Precision::kInteger) {
    op = random_.Pick({kLstm, kUnidirectionalSequenceLstm});
    input_encoding = Int8(0.01F, random_.Int(-20, 20));
    output_encoding = Int8(0.01F, random_.Int(-1, 1));
    options.gate_scales = {2e-4F, 3e-4F, 4e-4F, 5e-4F};
  } else {
    is_rnn = random_.OneIn(3);
    op = is_rnn ? random_.Pick({kRnn, kUnidirectionalSequenceRnn, kBidirectionalSequenceRnn})
                : random_.Pick({kLstm, kUnidirectionalSequenceLstm, kBidirectionalSequenceLstm});
    if (random_.OneIn(4)) options.activation = {.bounds = kReluN1To1Bounds};
    options.merge_outputs = random_.OneIn(2);
  }
  options.projection_clip = random_.Pick({0.0F, 0.2F});
}

RandomRecurrence::Parameter RandomRecurrence::Draw(const Shape& shape, DataType type,
                                                   const std::vector<float>& scales, float limit) {
  Parameter parameter;
  std::vector<std::byte> bytes;
  const auto append = [&](auto element, double real) {
    const std::span stored = std::as_bytes(std::span(&element, 1));
    bytes.insert(bytes.end(), stored.begin(), stored.end());
    parameter.reals.push_back(real);
  };
  for (int64_t i = 0; i < shape.elements(); ++i) {
    const float scale = scales[i * std::ssize(scales) / shape.elements()];
    const float real = random_.Real(-limit, limit);
    const double steps_of_scale = std::round(real / scale);
    if (type == kFloat32) append(real, real);
    if (type == kInt8) append(static_cast<int8_t>(steps_of_scale), steps_of_scale * scale);
    if (type == kInt16) append(static_cast<int16_t>(steps_of_scale), steps_of_scale * scale);
    if (type == kInt32) append(static_cast<int32_t>(steps_of_scale), steps_of_scale * scale);
  }
  const Encoding encoding =
      type == kFloat32 ? Encoding() : Encoding{type, {scales, std::vector<int32_t>(scales.size())}};
  parameter.id = builder_.Constant(shape, encoding, bytes);
  return parameter;
}

void RandomRecurrence::DrawLayers(int directions) {
  const bool integer = precision_ == Precision::kInteger;
  const DataType matrix_type = precision_ == Precision::kFloat ? kFloat32 : kInt8;
  const auto matrix = [&](int rows, int columns) {
    const float limit = random_.Real(0.7F, 1) / std::sqrt(static_cast<float>(columns));
    std::vector<float> scales(random_.OneIn(4) ? rows : 1, limit / 127);
    for (size_t row = 1; row < scales.size(); ++row) scales[row] *= random_.Real(1, 2);
    return Draw({rows, columns}, matrix_type, scales, limit);
  };
  const auto vector = [&](DataType type) {
    return Draw({cells}, integer ? kInt16 : type, {0.01F}, 1);
  };
  const auto bias = [&](int size, const Parameter& weights, float input_scale) {
    if (!integer) return Draw({size}, kFloat32, {1}, 0.4F);
    std::vector<float> scales = builder_.encoding(weights.id).quantization.scales;
    for (float& scale : scales) scale *= input_scale;
    return Draw({size}, kInt32, scales, 0.4F);
  };
  const bool coupled = random_.OneIn(2);
  const bool peepholes = !is_rnn && random_.OneIn(2);
  const bool normalized = !is_rnn && directions == 1 && depth > 2 && random_.OneIn(2);
  const bool diagonal = !is_rnn && !integer && width == cells && random_.OneIn(3);
  const bool auxiliary = inputs.size() == 2 && random_.OneIn(2);
  if (integer && normalized && width != cells && random_.OneIn(2)) {
    options.byte_products.emplace().fill({{0.015F, 3}, {0.01F, -5}});
    options.hidden_scale = 0x1p-15F;
    options.hidden_zero_point = 0;
  }
  layers.resize(directions);
  for (Layer& layer : layers) {
    for (int g = coupled ? kForgetGate : kInputGate; g < kGateCount; ++g) {
      if (is_rnn && g != kCellGate) continue;
      Gate& gate = layer.gates[g];
      gate.input = matrix(cells, depth);
      gate.recurrent = diagonal ? vector(kFloat32) : matrix(cells, width);
      if (auxiliary) gate.auxiliary = matrix(cells, depth);
      if (peepholes && g != kCellGate) gate.peephole = vector(matrix_type);
      if (normalized) gate.norm = vector(kFloat32);
      gate.bias = normalized ? bias(cells, gate.norm, 0x1p-10F)
                             : bias(cells, gate.input, input_encoding.quantization.scale());
    }
    if (width == cells) continue;
    layer.projection = matrix(width, cells);
    if (random_.OneIn(2)) {
      layer.projection_bias = bias(width, layer.projection, options.hidden_scale);
    }
  }
}

std::vector<TensorId> RandomRecurrence::RnnOperands() {
  std::vector<TensorId> ids = {inputs[0]};
  for (const Layer& layer : layers) {
    const Gate& gate = layer.gates[kCellGate];
    ids.insert(ids.end(),
               {gate.input.id, gate.recurrent.id, gate.bias.id, builder_.Variable({batch, cells})});
  }
  if (inputs.size() == 2) {
    ids.push_back(inputs[1]);
    for (const Layer& layer : layers) ids.push_back(layer.gates[kCellGate].auxiliary.id);
  }
  return ids;
}

std::vector<TensorId> RandomRecurrence::LstmOperands() {
  std::vector<TensorId> ids = {inputs[0]};
  const auto add = [&](const Layer& layer, Parameter Gate::* part) {
    for (int g = 0; g < kGateCount; ++g) {
      if (part != &Gate::peephole || g != kCellGate) ids.push_back((layer.gates[g].*part).id);
    }
  };
  for (const Layer& layer : layers) {
    for (auto part : {&Gate::input, &Gate::recurrent, &Gate::peephole, &Gate::bias}) {
      add(layer, part);
    }
    ids.insert(ids.end(), {layer.projection.id, layer.projection_bias.id});
  }
  const Encoding cell = precision_ == Precision::kInteger ? Int16(0x1p-11F) : Encoding();
  for (size_t i = 0; i < layers.size(); ++i) {
    ids.push_back(builder_.Variable({batch, width}, output_encoding));
    ids.push_back(builder_.Variable({batch, cells}, cell));
  }
  if (layers[0].gates[kCellGate].norm.id != kNoTensor) add(layers[0], &Gate::norm);
  if (inputs.size() == 2) {
    ids.push_back(inputs[1]);
    for (const Layer& layer : layers) add(layer, &Gate::auxiliary);
  }
  return ids;
}

}  // namespace baton::test
