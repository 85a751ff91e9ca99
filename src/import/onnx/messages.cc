#include "import/onnx/messages.h"

#include <algorithm>
#include <bit>
#include <new>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <utility>

#include "base/errors.h"
#include "graph/node_limit.h"

namespace baton::onnx {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are read in place");

// protozero asserts that a field is read as its wire type, so fields are matched by number and
// type together. Like protobuf itself, this takes one of the wrong type for an unknown one.
using WireType = protozero::pbf_wire_type;
constexpr uint32_t Varint(uint32_t n) { return protozero::tag_and_type(n, WireType::varint); }
constexpr uint32_t Fixed32(uint32_t n) { return protozero::tag_and_type(n, WireType::fixed32); }
constexpr uint32_t Fixed64(uint32_t n) { return protozero::tag_and_type(n, WireType::fixed64); }
constexpr uint32_t Sized(uint32_t n) {
  return protozero::tag_and_type(n, WireType::length_delimited);
}

// Charges the memory budget for what is parsed, which may be a hundred times the size of its bytes.
class Tally {
 public:
  // Like protozero's errors, it ends the parse.
  struct OverBudget {
    Status status;
  };

  void Count(int64_t bytes) {
    constexpr int64_t kLeastCharge = 64 << 10;
    uncharged_ += bytes;
    if (uncharged_ < kLeastCharge) return;
    Result<MemoryCharge> charge = MemoryCharge::Of(std::exchange(uncharged_, 0));
    if (!charge.ok()) throw OverBudget{charge.status()};
    charges_.push_back(*std::move(charge));
  }

  std::vector<MemoryCharge> TakeCharges() { return std::move(charges_); }

 private:
  int64_t uncharged_ = 0;
  std::vector<MemoryCharge> charges_;
};

// The field that a reader has reached. It may be read once.
class Field {
 public:
  Field(protozero::pbf_reader& reader, Tally& tally) : reader_(reader), tally_(tally) {}

  uint32_t key() const { return reader_.tag_and_type(); }
  int64_t Integer() { return reader_.get_int64(); }
  void Skip() { reader_.skip(); }

  // Its contents, or the bytes of one number of fixed size.
  std::string_view Bytes() {
    if (reader_.wire_type() == WireType::length_delimited) {
      const protozero::data_view view = reader_.get_view();
      return {view.data(), view.size()};
    }
    const char* first = reader_.data().data();
    reader_.skip();
    return {first, reader_.data().data()};
  }

  std::string_view Domain() {
    const std::string_view domain = Bytes();
    return domain == "ai.onnx" ? "" : domain;
  }

  // A writer may pack a repeated field or not, whatever the schema says.
  void AppendTo(std::vector<int64_t>& list) {
    if (reader_.wire_type() == WireType::varint) return list.push_back(Integer());
    AppendAll(reader_.get_packed_int64(), list);
  }

  void AppendTo(std::vector<float>& list) {
    if (reader_.wire_type() == WireType::fixed32) return list.push_back(reader_.get_float());
    AppendAll(reader_.get_packed_float(), list);
  }

 private:
  template <typename T>
  void AppendAll(const auto& packed, std::vector<T>& list) {
    tally_.Count(packed.size() * sizeof(T));
    if (list.empty()) list.reserve(packed.size());
    for (T number : packed) list.push_back(number);
  }

  protozero::pbf_reader& reader_;
  Tally& tally_;
};

class Parser {
 public:
  template <typename Message>
  void Parse(std::string_view bytes, Message& message) {
    protozero::pbf_reader reader(bytes.data(), bytes.size());
    tally_.Count(sizeof(Message));
    while (reader.next()) {
      // As much as an entry of a list, but for the few lists that count their own.
      tally_.Count(sizeof(std::string_view));
      Read(Field(reader, tally_), message);
    }
    if constexpr (requires { message.bytes; }) message.bytes = std::ssize(bytes);
    if constexpr (requires { message.body; }) message.body.bytes = std::ssize(bytes);
  }

  Tally& tally() { return tally_; }
  bool too_deep() const { return too_deep_; }
  int64_t node_count() const { return node_count_; }

 private:
  // The messages that have no struct of their own, by what they fill in.
  struct Entry {
    std::string_view key = {};
    std::string_view text = {};
    int64_t number = 0;
  };
  struct Sparse {
    TensorProto& tensor;
  };
  struct Type {
    ValueInfoProto& info;
  };
  struct TensorType {
    ValueInfoProto& info;
  };
  struct Dimensions {
    std::vector<int64_t>& dims;
  };
  struct Dimension {
    int64_t& size;
  };

  template <typename Message>
  void Nested(Field field, Message&& message) {
    Parse(field.Bytes(), message);
  }

  void ReadNode(Field field, GraphProto& graph) {
    if (++node_count_ > kMaxFileNodes) return field.Skip();
    Nested(field, graph.nodes.emplace_back());
  }

  template <typename Message>
  void ReadName(Field field, std::vector<Message>& list) {
    tally_.Count(sizeof(Message));
    list.push_back({.name = field.Bytes()});
  }

  void ReadSparse(Field field, TensorProto& tensor) {
    tally_.Count(sizeof(TensorProto) + sizeof(TensorProto::Sparsity));
    tensor.sparsity = std::make_shared<TensorProto::Sparsity>();
    Nested(field, Sparse{tensor});
  }

  void ReadOpset(Field field, Opsets& opsets) {
    Entry entry;
    Nested(field, entry);
    int64_t& version = opsets[entry.key == "ai.onnx" ? "" : entry.key];
    version = std::max(version, entry.number);
  }

  // Graphs are the only messages that are read recursively.
  void ReadSubgraph(Field field, AttributeProto& attribute) {
    if (depth_ == kMaxNesting) {
      too_deep_ = true;
      return field.Skip();
    }
    ++depth_;
    Nested(field, *(attribute.graph = std::make_shared<GraphProto>()));
    --depth_;
  }

  // clang-format off
  static void Read(Field field, Entry& entry) {
    switch (field.key()) {
      case Sized(1): entry.key = field.Bytes(); return;
      case Sized(2): entry.text = field.Bytes(); return;
      case Varint(2): entry.number = field.Integer(); return;
      default: return field.Skip();
    }
  }

  void Read(Field field, TensorProto& tensor) {
    switch (field.key()) {
      case Varint(1): case Sized(1): return field.AppendTo(tensor.dims);
      case Varint(2): tensor.type = field.Integer(); return;
      case Sized(3): tensor.is_segment = true; return field.Skip();
      case Fixed32(4): case Sized(4): case Sized(9): case Fixed64(10): case Sized(10):
        return tensor.runs.push_back(field.Bytes());
      case Varint(5): case Sized(5): case Varint(7): case Sized(7): case Varint(11): case Sized(11):
        return field.AppendTo(tensor.integers);
      case Sized(6): return tensor.strings.push_back(field.Bytes());
      case Sized(8): tensor.name = field.Bytes(); return;
      case Sized(13): {
        Entry entry;
        Nested(field, entry);
        tensor.external[entry.key] = entry.text;
        return;
      }
      case Varint(14): tensor.is_external = field.Integer() == 1; return;
      default: return field.Skip();
    }
  }

  void Read(Field field, Sparse sparse) {
    switch (field.key()) {
      case Sized(1): return Nested(field, sparse.tensor);
      case Sized(2): return Nested(field, sparse.tensor.sparsity->indices);
      case Varint(3): case Sized(3): return field.AppendTo(sparse.tensor.sparsity->dims);
      default: return field.Skip();
    }
  }

  static void Read(Field field, Dimension dimension) {
    if (field.key() != Varint(1)) return field.Skip();
    dimension.size = std::max<int64_t>(field.Integer(), -1);
  }

  void Read(Field field, Dimensions shape) {
    if (field.key() != Sized(1)) return field.Skip();
    Nested(field, Dimension{shape.dims.emplace_back(-1)});
  }

  void Read(Field field, TensorType type) {
    switch (field.key()) {
      case Varint(1): type.info.type = field.Integer(); return;
      case Sized(2): return Nested(field, Dimensions{type.info.dims.emplace()});
      default: return field.Skip();
    }
  }

  void Read(Field field, Type type) {
    switch (field.key()) {
      case Sized(1): return Nested(field, TensorType{type.info});
      case Sized(4): type.info.container = "a sequence"; break;
      case Sized(5): type.info.container = "a map"; break;
      case Sized(7): type.info.container = "opaque"; break;
      case Sized(8): type.info.container = "sparse"; break;
      case Sized(9): type.info.container = "an optional"; break;
      default: break;
    }
    field.Skip();
  }

  void Read(Field field, ValueInfoProto& info) {
    switch (field.key()) {
      case Sized(1): info.name = field.Bytes(); return;
      case Sized(2): return Nested(field, Type{info});
      default: return field.Skip();
    }
  }

  void Read(Field field, AttributeProto& attribute) {
    switch (field.key()) {
      case Sized(1): attribute.name = field.Bytes(); return;
      case Fixed32(2): case Fixed32(7): case Sized(7): return field.AppendTo(attribute.floats);
      case Varint(3): case Varint(8): case Sized(8): return field.AppendTo(attribute.integers);
      case Sized(4): case Sized(9): return attribute.strings.push_back(field.Bytes());
      case Sized(5): return Nested(field, *(attribute.tensor = std::make_shared<TensorProto>()));
      case Sized(6): return ReadSubgraph(field, attribute);
      case Varint(20): attribute.type = field.Integer(); return;
      case Sized(21): attribute.reference = field.Bytes(); return;
      case Sized(22):
        return ReadSparse(field, *(attribute.tensor = std::make_shared<TensorProto>()));
      default: return field.Skip();
    }
  }

  void Read(Field field, NodeProto& node) {
    switch (field.key()) {
      case Sized(1): return node.inputs.push_back(field.Bytes());
      case Sized(2): return node.outputs.push_back(field.Bytes());
      case Sized(3): node.name = field.Bytes(); return;
      case Sized(4): node.op.name = field.Bytes(); return;
      case Sized(5): return Nested(field, node.attributes.emplace_back());
      case Sized(7): node.op.domain = field.Domain(); return;
      case Sized(8): node.op.overload = field.Bytes(); return;
      default: return field.Skip();
    }
  }

  void Read(Field field, GraphProto& graph) {
    switch (field.key()) {
      case Sized(1): return ReadNode(field, graph);
      case Sized(5): return Nested(field, graph.initializers.emplace_back());
      case Sized(11): return Nested(field, graph.inputs.emplace_back());
      case Sized(12): return Nested(field, graph.outputs.emplace_back());
      case Sized(13): return Nested(field, graph.value_info.emplace_back());
      case Sized(15): return ReadSparse(field, graph.initializers.emplace_back());
      default: return field.Skip();
    }
  }

  void Read(Field field, FunctionProto& function) {
    switch (field.key()) {
      case Sized(1): function.id.name = field.Bytes(); return;
      case Sized(4): return ReadName(field, function.body.inputs);
      case Sized(5): return ReadName(field, function.body.outputs);
      case Sized(6): return ReadName(field, function.attributes);
      case Sized(7): return ReadNode(field, function.body);
      case Sized(9): return ReadOpset(field, function.opsets);
      case Sized(10): function.id.domain = field.Domain(); return;
      case Sized(11): return Nested(field, function.attributes.emplace_back());
      case Sized(13): function.id.overload = field.Bytes(); return;
      default: return field.Skip();
    }
  }

  void Read(Field field, ModelProto& model) {
    switch (field.key()) {
      case Sized(7): return Nested(field, model.graph ? *model.graph : model.graph.emplace());
      case Sized(8): return ReadOpset(field, model.opsets);
      case Sized(25): {
        FunctionProto function;
        Nested(field, function);
        const OperatorId id = function.id;
        model.functions[id] = std::move(function);
        return;
      }
      default: return field.Skip();
    }
  }
  // clang-format on

  Tally tally_;
  int depth_ = 0;
  bool too_deep_ = false;
  int64_t node_count_ = 0;
};

// protozero reports bad input by throwing, and nothing that it throws gets past here.
template <typename Message>
Result<Message> ParseMessage(std::string_view bytes) {
  Message message;
  Parser parser;
  try {
    parser.Parse(bytes, message);
  } catch (const protozero::end_of_buffer_exception&) {
    return InvalidArgument("it is truncated or damaged: a field runs past the end of its message");
  } catch (const protozero::exception&) {
    return InvalidArgument("it is damaged: its bytes are not a protocol buffer");
  } catch (const Tally::OverBudget& over) {
    return Within("its tables", over.status);
  } catch (const std::bad_alloc&) {
    return ResourceExhausted("its tables do not fit in memory");
  }
  if (parser.too_deep()) {
    return ResourceExhausted("its graphs nest over ", kMaxNesting, " deep, the limit");
  }
  BATON_RETURN_IF_ERROR(CheckNodeCount(parser.node_count()));
  if constexpr (requires { message.charges; }) message.charges = parser.tally().TakeCharges();
  return message;
}

}  // namespace

Result<ModelProto> ParseModel(std::string_view bytes) { return ParseMessage<ModelProto>(bytes); }
Result<TensorProto> ParseTensor(std::string_view bytes) { return ParseMessage<TensorProto>(bytes); }

}  // namespace baton::onnx
