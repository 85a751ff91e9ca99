#include "tests/support/recipe.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>

#include "base/errors.h"
#include "graph/op_definition.h"
#include "inspect/elements.h"

namespace baton::test {
namespace {

using Role = TensorRecipe::Role;

constexpr int64_t kLongestPattern = 24;
constexpr int64_t kMostConstantBytes = 1 << 20;

// The type in which the bytes of a tensor are read and written as numbers.
DataType NumericType(DataType type) {
  switch (type) {
    case DataType::kComplex64:
      return DataType::kFloat32;
    case DataType::kComplex128:
      return DataType::kFloat64;
    case DataType::kResource:
      return DataType::kInt32;
    case DataType::kInt4:
      return DataType::kUint8;
    default:
      return type;
  }
}

std::vector<double> PatternOf(const TensorInfo& tensor) {
  std::vector<double> pattern;
  if (!tensor.constant || tensor.type == DataType::kString) return pattern;
  std::vector bytes(tensor.constant->span().begin(), tensor.constant->span().end());
  const Elements elements(NumericType(tensor.type), bytes);
  for (int64_t i = 0; i < std::min(elements.size(), kLongestPattern); ++i) {
    pattern.push_back(elements.Get(i));
  }
  return pattern;
}

template <typename T>
void Repeat(std::vector<T>& values, size_t size) {
  if (values.empty()) values.emplace_back();
  for (size_t i = 0; values.size() < size; ++i) values.push_back(T(values[i]));
  values.resize(size);
}

Result<TensorInfo> CookTensor(const TensorRecipe& recipe, int64_t& bytes_left) {
  TensorInfo tensor = {.type = recipe.type,
                       .shape = recipe.shape,
                       .quantization = recipe.quantization,
                       .is_variable = recipe.role == Role::kVariable};
  if (!tensor.shape.Check().ok()) return tensor;
  const auto spend = [&](int64_t bytes) {
    return (bytes_left -= bytes) < 0 ? ResourceExhausted("the constants are large") : Status();
  };

  Quantization& quantization = tensor.quantization;
  if (quantization.per_channel() && quantization.block_size == 0 && quantization.axis >= 0 &&
      quantization.axis < tensor.shape.rank()) {
    BATON_RETURN_IF_ERROR(spend(8 * tensor.shape[quantization.axis]));
    Repeat(quantization.scales, tensor.shape[quantization.axis]);
  }
  Repeat(quantization.zero_points, quantization.scales.size());

  if (recipe.role != Role::kConstant) return tensor;
  const int64_t size = StorageBytes(tensor.type, tensor.shape.elements());
  BATON_RETURN_IF_ERROR(spend(size));
  BATON_ASSIGN_OR_RETURN(Buffer bytes, Buffer::Allocate(size));
  FillWithPattern(tensor.type, {bytes.data(), static_cast<size_t>(size)}, recipe.pattern);
  tensor.constant = SharedBytes(std::move(bytes));
  return tensor;
}

// Each number is a varint: an integer with its sign in the lowest bit, or a double whose bytes are
// reversed, since its low ones are mostly zeros.
class RecipeWriter final : public FieldVisitor {
 public:
  void Integer(int64_t& value) override { Put(static_cast<uint64_t>(value) << 1 ^ value >> 63); }
  void Real(double& value) override { Put(__builtin_bswap64(std::bit_cast<uint64_t>(value))); }

  std::string bytes;

 private:
  void Put(uint64_t bits) {
    for (; bits >= 0x80; bits >>= 7) bytes.push_back(static_cast<char>(bits | 0x80));
    bytes.push_back(static_cast<char>(bits));
  }
};

class RecipeReader final : public FieldVisitor {
 public:
  explicit RecipeReader(std::string_view bytes) : rest_(bytes) {}

  void Integer(int64_t& value) override {
    const uint64_t bits = Take();
    value = static_cast<int64_t>(bits >> 1 ^ -(bits & 1));
  }
  void Real(double& value) override { value = std::bit_cast<double>(__builtin_bswap64(Take())); }

 private:
  uint64_t Take() {
    uint64_t bits = 0;
    for (int shift = 0; shift < 64 && !rest_.empty(); shift += 7) {
      const auto byte = static_cast<uint8_t>(rest_.front());
      rest_.remove_prefix(1);
      bits |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) break;
    }
    return bits;
  }

  std::string_view rest_;
};

}  // namespace

Recipe RecipeOf(const Module& module) {
  Recipe recipe;
  for (const Graph& graph : module.graphs) {
    GraphRecipe& to = recipe.emplace_back(GraphRecipe{.outputs = graph.outputs});
    for (TensorId id = 0; id < std::ssize(graph.tensors); ++id) {
      const TensorInfo& tensor = graph.tensors[id];
      const Role role = tensor.constant                             ? Role::kConstant
                        : tensor.is_variable                        ? Role::kVariable
                        : std::ranges::count(graph.inputs, id) != 0 ? Role::kInput
                                                                    : Role::kComputed;
      Quantization quantization = tensor.quantization;
      if (quantization.block_size == 0 && quantization.per_channel()) {
        quantization.scales.resize(2);
        quantization.zero_points.resize(2);
      }
      to.tensors.push_back({role, tensor.type, tensor.shape, quantization, PatternOf(tensor)});
    }
    for (const Node& node : graph.nodes) {
      to.nodes.push_back({node.op, node.inputs, node.outputs, node.options});
    }
  }
  return recipe;
}

Result<Module> Cook(const Recipe& recipe) {
  Module module;
  int64_t bytes_left = kMostConstantBytes;
  for (const GraphRecipe& from : recipe) {
    const auto file = std::make_shared<FileGraph>();
    Graph& graph = module.graphs.emplace_back(Graph{.outputs = from.outputs, .file = file});
    for (const TensorRecipe& tensor : from.tensors) {
      if (tensor.role == Role::kInput) graph.inputs.push_back(std::ssize(graph.tensors));
      BATON_ASSIGN_OR_RETURN(graph.tensors.emplace_back(), CookTensor(tensor, bytes_left));
      file->stored.push_back(tensor.role == Role::kConstant);
    }
    for (const auto& [op, inputs, outputs, attributes] : from.nodes) {
      graph.nodes.push_back(
          {op, inputs, outputs, attributes, {static_cast<int>(file->nodes.size())}});
      file->nodes.push_back({std::string(Name(op)), static_cast<int>(op), "", inputs, outputs});
    }
  }
  return module;
}

void FillWithPattern(DataType type, std::span<std::byte> bytes, std::span<const double> pattern) {
  const size_t size = ElementBytes(NumericType(type));
  const size_t first_round = std::min(std::max<size_t>(pattern.size(), 1), bytes.size() / size);
  for (size_t i = 0; i < first_round; ++i) {
    const double number = pattern.empty() ? 0 : pattern[i];
    if (type == DataType::kString) {
      const std::string_view text = number > 1 ? "some text" : number > 0 ? "a" : "";
      std::memcpy(&bytes[i * size], &text, size);
    } else {
      Elements(NumericType(type), bytes).Set(static_cast<int64_t>(i), number);
    }
  }
  for (size_t done = first_round * size; done > 0 && done < bytes.size(); done *= 2) {
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  }
}

std::string Encode(Recipe recipe) {
  RecipeWriter writer;
  VisitFields(writer, recipe);
  return std::move(writer.bytes);
}

Recipe DecodeRecipe(std::string_view bytes) {
  RecipeReader reader(bytes);
  Recipe recipe;
  VisitFields(reader, recipe);
  return recipe;
}

}  // namespace baton::test
