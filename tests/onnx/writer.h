// Writes small ONNX files. A message is the concatenation of its fields, so a graph is a sum:
//
//   Input("x", {2}) + Apply("Relu", {"x"}, {"y"}) + Output("y")
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace baton::test::wire {

using Fields = std::string;
using Dims = std::vector<int64_t>;
using Names = std::vector<std::string>;

// TensorProto.DataType
enum Type {
  kFloat = 1,
  kUint8,
  kInt8,
  kInt32 = 6,
  kInt64,
  kString,
  kBool,
  kHalf,
  kDouble,
  kFloat8 = 17,
  kUint4 = 21,
  kInt4
};

Fields Bytes(int field, std::string_view bytes);
Fields Number(int field, int64_t number);
// Each as a field of its own, or all in one.
Fields Numbers(int field, const std::vector<int64_t>& numbers);
Fields Packed(int field, const std::vector<int64_t>& numbers);
Fields Real(int field, float real);

template <typename T>
std::string Raw(const std::vector<T>& elements) {
  return {reinterpret_cast<const char*>(elements.data()), elements.size() * sizeof(T)};
}

// Of a node.
Fields Int(std::string_view name, int64_t value);
Fields Ints(std::string_view name, const std::vector<int64_t>& values);
Fields Float(std::string_view name, float value);
Fields Floats(std::string_view name, const std::vector<float>& values);
Fields String(std::string_view name, std::string_view value);
Fields Subgraph(std::string_view name, const Fields& graph);
Fields Reference(std::string_view name, std::string_view argument);
inline Fields NoDefault(std::string_view name) { return Bytes(5, Bytes(1, name)); }
inline Fields Domain(std::string_view domain) { return Bytes(7, domain); }

// Of a tensor, which its elements must follow.
Fields Head(std::string_view name, Type type, const Dims& dims);

// Of a graph. A dimension of -1 is a symbol.
Fields Apply(std::string_view op, const Names& inputs, const Names& outputs,
             const Fields& more = {});
Fields Input(std::string_view name, const std::optional<Dims>& dims, Type type = kFloat);
Fields Output(std::string_view name);
Fields Info(std::string_view name, const Dims& dims);
inline Fields Initializer(const Fields& tensor) { return Bytes(5, tensor); }
template <typename T>
Fields Stored(std::string_view name, Type type, const Dims& dims, const std::vector<T>& elements) {
  return Initializer(Head(name, type, dims) + Bytes(9, Raw(elements)));
}
inline Fields Weights(std::string_view name, const Dims& dims, const std::vector<float>& elements) {
  return Stored(name, kFloat, dims, elements);
}
inline Fields Indices(std::string_view name, const Dims& dims,
                      const std::vector<int64_t>& elements) {
  return Stored(name, kInt64, dims, elements);
}

// Of a model. The function is in the domain "local", and `defaults` are a node's attributes.
Fields Opset(std::string_view domain, int64_t version);
Fields Function(std::string_view name, const Names& inputs, const Names& outputs,
                const Fields& nodes, const Fields& defaults = {});

// A whole model, which also imports com.microsoft.
std::string File(const Fields& graph, int64_t opset = 21, const Fields& more = {});

}  // namespace baton::test::wire
