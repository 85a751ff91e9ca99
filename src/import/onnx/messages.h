// The messages of onnx.proto, with the fields that Baton reads. Every view points into the file.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/memory_budget.h"
#include "baton/status.h"

namespace baton::onnx {

// How deep graphs and calls of functions may lie inside each other.
inline constexpr int kMaxNesting = 32;

struct TensorProto {
  std::string_view name = {};
  std::vector<int64_t> dims = {};
  int64_t type = 0;

  // Runs of little-endian elements: raw_data, float_data or double_data. Most tensors have one.
  std::vector<std::string_view> runs = {};
  // int32_data, int64_data or uint64_data.
  std::vector<int64_t> integers = {};
  std::vector<std::string_view> strings = {};
  bool is_external = false;
  std::map<std::string_view, std::string_view> external = {};
  bool is_segment = false;

  // Only a SparseTensorProto has this. The fields above then describe its values.
  struct Sparsity;
  std::shared_ptr<Sparsity> sparsity = {};
};

struct TensorProto::Sparsity {
  TensorProto indices = {};
  std::vector<int64_t> dims = {};
};

struct ValueInfoProto {
  std::string_view name = {};
  std::string_view container = {};  // Such as "a sequence". It is empty for a tensor.
  int64_t type = 0;
  std::optional<std::vector<int64_t>> dims = {};  // -1 where one is a symbol or missing.
};

struct GraphProto;

// A single value is held as a list of one.
struct AttributeProto {
  std::string_view name = {};
  // In a function: the attribute of the call that this one stands for.
  std::string_view reference = {};
  int64_t type = 0;
  std::vector<float> floats = {};
  std::vector<int64_t> integers = {};
  std::vector<std::string_view> strings = {};
  std::shared_ptr<TensorProto> tensor = {};
  std::shared_ptr<GraphProto> graph = {};
  int64_t bytes = 0;  // In the file.
};

// The standard operators' domain is always the empty one here, though a file may say "ai.onnx".
struct OperatorId {
  std::string_view domain = {};
  std::string_view name = {};
  std::string_view overload = {};

  friend auto operator<=>(const OperatorId&, const OperatorId&) = default;
};

struct NodeProto {
  std::string_view name = {};
  OperatorId op = {};
  // An operand that is left out has an empty name.
  std::vector<std::string_view> inputs = {};
  std::vector<std::string_view> outputs = {};
  std::vector<AttributeProto> attributes = {};
};

struct GraphProto {
  std::vector<NodeProto> nodes = {};
  std::vector<TensorProto> initializers = {};
  std::vector<ValueInfoProto> inputs = {};
  std::vector<ValueInfoProto> outputs = {};
  std::vector<ValueInfoProto> value_info = {};
  int64_t bytes = 0;  // In the file. For a body, those of its whole function.
};

// The version of each domain.
using Opsets = std::map<std::string_view, int64_t>;

struct FunctionProto {
  OperatorId id = {};
  GraphProto body = {};
  // Those that have a default have a type.
  std::vector<AttributeProto> attributes = {};
  Opsets opsets = {};
};

struct ModelProto {
  Opsets opsets = {};
  std::optional<GraphProto> graph = {};
  std::map<OperatorId, FunctionProto> functions = {};
  std::vector<MemoryCharge> charges = {};  // For all of these.
};

Result<ModelProto> ParseModel(std::string_view bytes);
// A tensor by itself, as in the .pb files of ONNX's tests.
Result<TensorProto> ParseTensor(std::string_view bytes);

}  // namespace baton::onnx
