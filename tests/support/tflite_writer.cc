#include "tests/support/tflite_writer.h"

#include <algorithm>
#include <memory>

#include "base/as_text.h"
#include "base/text.h"
#include "tests/support/seeds.h"

namespace baton::test {
namespace {

template <typename Table>
Table& Append(std::vector<std::unique_ptr<Table>>& tables) {
  return *tables.emplace_back(std::make_unique<Table>());
}

void AppendAliases(std::vector<std::unique_ptr<wire::TensorMapT>>& maps,
                   const std::vector<Signature::Alias>& aliases) {
  for (const auto& [name, tensor] : aliases) {
    wire::TensorMapT& map = Append(maps);
    map.name = name;
    map.tensor_index = tensor;
  }
}

}  // namespace

TfliteWriter::TfliteWriter() {
  model_.version = 3;
  Append(model_.buffers);
  StartSubgraph();
}

void TfliteWriter::StartSubgraph() { Append(model_.subgraphs); }

TensorId TfliteWriter::Tensor(const Dims& shape, const Encoding& encoding) {
  const auto id = static_cast<TensorId>(subgraph().tensors.size());
  wire::TensorT& added = Append(subgraph().tensors);
  added.name = Text("t", id);
  added.shape = shape;
  added.type = static_cast<wire::TensorType>(encoding.type);
  if (const Quantization& table = encoding.quantization; !table.empty()) {
    quantization(id).scale = table.scales;
    quantization(id).zero_point.assign(table.zero_points.begin(), table.zero_points.end());
    quantization(id).quantized_dimension = table.axis;
  }
  return id;
}

TensorId TfliteWriter::Input(const Dims& shape, const Encoding& encoding) {
  return subgraph().inputs.emplace_back(Tensor(shape, encoding));
}

TensorId TfliteWriter::Constant(const Dims& shape, const Encoding& encoding,
                                std::span<const std::byte> bytes) {
  const TensorId id = Tensor(shape, encoding);
  tensor(id).buffer = model_.buffers.size();
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  Append(model_.buffers).data.assign(data, data + bytes.size());
  return id;
}

TensorId TfliteWriter::Add(wire::BuiltinOperator op, const std::vector<TensorId>& inputs) {
  const TensorId output = Tensor({});
  const wire::TensorT& first = tensor(inputs.front());
  tensor(output).type = first.type;
  if (first.quantization) quantization(output) = *first.quantization;

  wire::OperatorT& node = Append(subgraph().operators);
  node.opcode_index = model_.operator_codes.size();
  node.inputs = inputs;
  node.outputs = {output};

  wire::OperatorCodeT& code = Append(model_.operator_codes);
  code.builtin_code = op;
  code.deprecated_builtin_code =
      static_cast<int8_t>(std::min(op, wire::BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES));
  return output;
}

TensorId TfliteWriter::AddCustom(const std::string& name, const std::vector<TensorId>& inputs) {
  const TensorId output = Add(wire::BuiltinOperator::CUSTOM, inputs);
  model_.operator_codes.back()->custom_code = name;
  return output;
}

wire::SignatureDefT& TfliteWriter::AddSignature(const std::string& key,
                                                const std::vector<Signature::Alias>& inputs,
                                                const std::vector<Signature::Alias>& outputs) {
  wire::SignatureDefT& signature = Append(model_.signature_defs);
  signature.signature_key = key;
  signature.subgraph_index = model_.subgraphs.size() - 1;
  AppendAliases(signature.inputs, inputs);
  AppendAliases(signature.outputs, outputs);
  return signature;
}

wire::QuantizationParametersT& TfliteWriter::quantization(TensorId id) {
  std::unique_ptr<wire::QuantizationParametersT>& table = tensor(id).quantization;
  if (!table) table = std::make_unique<wire::QuantizationParametersT>();
  return *table;
}

std::vector<std::byte> TfliteWriter::Finish() const {
  flatbuffers::FlatBufferBuilder builder;
  wire::FinishModelBuffer(builder, wire::Model::Pack(builder, &model_));
  const auto* data = reinterpret_cast<const std::byte*>(builder.GetBufferPointer());
  OfferSeed("tflite", AsText({data, builder.GetSize()}));
  return {data, data + builder.GetSize()};
}

}  // namespace baton::test
