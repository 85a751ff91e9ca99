#include "export/tflite.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "export/option_formats.h"
#include "export/translation.h"
#include "graph/types.h"
#include "schema/tflite_generated.h"

namespace baton {
namespace tflite {
namespace {

using flatbuffers::Offset;

constexpr uint32_t kSchemaVersion = 3;
constexpr size_t kBufferAlignment = 16;
// A FlatBuffer ends at 2 GB. This leaves room for the tables.
constexpr int64_t kMaxConstantBytes = 2000 << 20;

// A count, the offset of each string and of the end, and then the characters.
std::string PackStrings(std::span<const std::string_view> strings) {
  std::vector<uint32_t> words = {static_cast<uint32_t>(strings.size()),
                                 static_cast<uint32_t>(4 * (strings.size() + 2))};
  for (std::string_view text : strings) words.push_back(words.back() + text.size());
  std::string packed(reinterpret_cast<const char*>(words.data()), 4 * words.size());
  for (std::string_view text : strings) packed += text;
  return packed;
}

int CodeOf(std::string_view name) {
  int code = 0;
  while (name != wire::EnumNamesBuiltinOperator()[code]) ++code;
  return code;
}

class FileWriter {
 public:
  FileWriter() { buffers_.push_back(wire::CreateBuffer(builder_)); }

  Status AddSubgraph(const Translation& graph, const std::vector<TensorId>& inputs,
                     const std::vector<TensorId>& outputs, const Signature* signature = nullptr) {
    tensors_.clear();
    // A tensor joins the file when something first names it.
    std::vector<int32_t> indices(graph.tensors.size(), kNoTensor);
    const auto write_ids = [&](std::vector<TensorId> ids) {
      for (TensorId& id : ids) {
        if (id == kNoTensor) continue;
        if (indices[id] == kNoTensor) indices[id] = AddTensor(graph.tensors[id]);
        id = indices[id];
      }
      return builder_.CreateVector(ids);
    };

    const auto graph_inputs = write_ids(inputs);
    std::vector<Offset<wire::Operator>> operators;
    for (const Operator& op : graph.operators) {
      const uint32_t code = AddCode(op);
      const auto op_inputs = write_ids(op.inputs);
      const auto op_outputs = write_ids(op.outputs);
      const auto intermediates = write_ids(op.intermediates);
      BATON_ASSIGN_OR_RETURN(const WrittenOptions options, WriteOptions(builder_, op));
      wire::OperatorBuilder table(builder_);
      table.add_opcode_index(code);
      table.add_inputs(op_inputs);
      table.add_outputs(op_outputs);
      table.add_intermediates(intermediates);
      table.add_builtin_options_type(wire::BuiltinOptions{options.builtin.type});
      table.add_builtin_options(options.builtin.offset);
      table.add_builtin_options_2_type(wire::BuiltinOptions2{options.builtin_2.type});
      table.add_builtin_options_2(options.builtin_2.offset);
      table.add_custom_options(options.custom);
      operators.push_back(table.Finish());
    }
    const auto graph_outputs = write_ids(outputs);
    if (signature != nullptr) AddSignature(*signature, indices);
    const auto tensors = builder_.CreateVector(tensors_);
    subgraphs_.push_back(wire::CreateSubGraph(builder_, tensors, graph_inputs, graph_outputs,
                                              builder_.CreateVector(operators)));
    return {};
  }

  Status AddBody(const Body& body) {
    Translation graph = {.tensors = std::vector<TensorInfo>(3, {.type = body.type})};
    if (body.op.empty()) return AddSubgraph(graph, {0, 1}, {1});
    graph.operators = {
        {.name = body.op, .code = CodeOf(body.op), .inputs = {0, 1}, .outputs = {2}}};
    return AddSubgraph(graph, {0, 1}, {2});
  }

  void AddMetadata(std::span<const std::byte> bytes) {
    metadata_.push_back(wire::CreateMetadataDirect(builder_, "TFLITE_METADATA", AddBuffer(bytes)));
  }

  Result<SharedBytes> Finish() {
    if (constant_bytes_ > kMaxConstantBytes) {
      return ResourceExhausted("the graph has ", constant_bytes_,
                               " bytes of constants, but Baton exports at most ",
                               kMaxConstantBytes);
    }
    wire::FinishModelBuffer(
        builder_,
        wire::CreateModelDirect(builder_, kSchemaVersion, &codes_, &subgraphs_, "Baton", &buffers_,
                                /*metadata_buffer=*/nullptr, &metadata_, &signatures_));
    const auto file = std::make_shared<flatbuffers::DetachedBuffer>(builder_.Release());
    return SharedBytes(std::as_bytes(std::span(file->data(), file->size())), file)
        .Aligned(kBufferAlignment);
  }

 private:
  // `indices` says where in the subgraph each tensor is.
  void AddSignature(const Signature& signature, const std::vector<int32_t>& indices) {
    const auto write_aliases = [&](const std::vector<Signature::Alias>& aliases) {
      std::vector<Offset<wire::TensorMap>> maps;
      for (const auto& [name, id] : aliases) {
        maps.push_back(wire::CreateTensorMapDirect(builder_, name.c_str(), indices[id]));
      }
      return maps;
    };
    const std::vector inputs = write_aliases(signature.inputs);
    const std::vector outputs = write_aliases(signature.outputs);
    signatures_.push_back(wire::CreateSignatureDefDirect(builder_, &inputs, &outputs,
                                                         signature.key.c_str(), subgraphs_.size()));
  }

  uint32_t AddCode(const Operator& op) {
    const auto [entry, is_new] = code_indices_.try_emplace(op.name, codes_.size());
    if (!is_new) return entry->second;
    using enum wire::BuiltinOperator;
    const wire::BuiltinOperator code{op.code};
    // TFLite has one kernel for all the versions of an operator, and these are the first of them.
    const int version = code == BROADCAST_TO ? 2 : 1;
    codes_.push_back(wire::CreateOperatorCodeDirect(
        builder_, static_cast<int8_t>(std::min(code, PLACEHOLDER_FOR_GREATER_OP_CODES)),
        code == CUSTOM ? std::string(op.name).c_str() : nullptr, version, code));
    return entry->second;
  }

  uint32_t AddBuffer(std::span<const std::byte> bytes) {
    constant_bytes_ += std::ssize(bytes);
    if (bytes.empty() || constant_bytes_ > kMaxConstantBytes) return 0;
    builder_.ForceVectorAlignment(bytes.size(), 1, kBufferAlignment);
    const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
    buffers_.push_back(wire::CreateBuffer(builder_, builder_.CreateVector(data, bytes.size())));
    return buffers_.size() - 1;
  }

  uint32_t AddElements(const TensorInfo& tensor) {
    if (!tensor.constant) return 0;
    const int64_t count = tensor.shape.elements();
    if (tensor.type != DataType::kString) {
      return AddBuffer(tensor.constant->span().first(StorageBytes(tensor.type, count)));
    }
    const auto* strings = reinterpret_cast<const std::string_view*>(tensor.constant->data());
    const std::string packed = PackStrings(std::span(strings, count));
    return AddBuffer(std::as_bytes(std::span(packed)));
  }

  template <typename T>
  int32_t AddBlockList(const TensorInfo& matrix, const std::vector<T>& list) {
    return AddTensor({.type = DataTypeOf<T>(),
                      .shape = {matrix.shape[0], matrix.shape[1] / matrix.quantization.block_size},
                      .constant = SharedBytes(std::as_bytes(std::span(list)), nullptr)});
  }

  Offset<wire::QuantizationParameters> WriteQuantization(const TensorInfo& tensor) {
    const Quantization& table = tensor.quantization;
    if (table.empty()) return {};
    if (table.block_size == 0) {
      const std::vector<int64_t> zero_points(table.zero_points.begin(), table.zero_points.end());
      return wire::CreateQuantizationParametersDirect(builder_, nullptr, nullptr, &table.scales,
                                                      &zero_points, {}, {}, table.axis);
    }
    const int32_t scales = AddBlockList(tensor, table.scales);
    const bool symmetric = std::ranges::all_of(table.zero_points, [](int z) { return z == 0; });
    const int32_t zero_points = symmetric ? kNoTensor : AddBlockList(tensor, table.zero_points);
    const auto blocks =
        wire::CreateBlockwiseQuantization(builder_, scales, zero_points, table.block_size);
    return wire::CreateQuantizationParameters(
        builder_, {}, {}, {}, {}, wire::QuantizationDetails::BlockwiseQuantization, blocks.Union());
  }

  int32_t AddTensor(const TensorInfo& tensor) {
    const uint32_t buffer = AddElements(tensor);
    const auto quantization = WriteQuantization(tensor);
    const auto name = builder_.CreateString(tensor.name);
    const auto shape =
        builder_.CreateVector(std::vector<int32_t>(tensor.shape.begin(), tensor.shape.end()));
    // The IR does not say which dimensions are open, so all are.
    Offset<flatbuffers::Vector<int32_t>> signature;
    if (tensor.has_open_dimensions) {
      signature = builder_.CreateVector(std::vector<int32_t>(tensor.shape.rank(), -1));
    }
    // DataType has TFLite's codes.
    tensors_.push_back(wire::CreateTensor(
        builder_, shape, static_cast<wire::TensorType>(tensor.type), buffer, name, quantization,
        tensor.is_variable, /*sparsity=*/{}, signature, /*has_rank=*/true));
    return static_cast<int32_t>(tensors_.size() - 1);
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset<wire::OperatorCode>> codes_;
  std::map<std::string_view, uint32_t> code_indices_;
  std::vector<Offset<wire::Buffer>> buffers_;
  int64_t constant_bytes_ = 0;
  std::vector<Offset<wire::SubGraph>> subgraphs_;
  std::vector<Offset<wire::SignatureDef>> signatures_;
  std::vector<Offset<wire::Metadata>> metadata_;
  std::vector<Offset<wire::Tensor>> tensors_;  // Of the subgraph in hand.
};

}  // namespace
}  // namespace tflite

Result<SharedBytes> ExportTflite(const Graph& graph, const Signature* signature,
                                 std::span<const std::byte> metadata) {
  const tflite::Translation translation = tflite::Translate(graph);
  for (int index = 0; index < std::ssize(graph.nodes); ++index) {
    const Status& status = translation.statuses[index];
    if (!status.ok()) return Within(DescribeNode(graph, graph.nodes[index]), status);
  }
  tflite::FileWriter writer;
  BATON_RETURN_IF_ERROR(writer.AddSubgraph(translation, graph.inputs, graph.outputs, signature));
  for (const tflite::Body& body : translation.bodies) BATON_RETURN_IF_ERROR(writer.AddBody(body));
  if (!metadata.empty()) writer.AddMetadata(metadata);
  return writer.Finish();
}

}  // namespace baton
