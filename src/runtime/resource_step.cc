// The steps that use resource variables and hash tables. The first input of each is a handle.

#include <algorithm>

#include "base/errors.h"
#include "graph/ops/checks.h"
#include "runtime/own_steps.h"

namespace baton {
namespace {

// A loop can make up handles without end, so even an empty resource counts against the limit.
constexpr int64_t kLeastResourceBytes = 256;

std::string_view BytesOfElement(const TensorView& tensor, int64_t index) {
  if (tensor.type() == DataType::kString) return tensor.as<std::string_view>()[index];
  const size_t size = ElementBytes(tensor.type());
  return {tensor.as<char>() + index * size, size};
}

void SetElement(const TensorView& tensor, int64_t index, std::string_view bytes) {
  if (tensor.type() == DataType::kString) {
    tensor.as<std::string_view>()[index] = bytes;
  } else {
    std::ranges::copy(bytes, tensor.as<char>() + index * bytes.size());
  }
}

class ResourceStep final : public OwnStep {
 public:
  ResourceStep(const Operands& node, Subgraph& subgraph)
      : OwnStep(node, subgraph, "resource"), resources_(subgraph.environment().resources) {}

  Status Run(const RunContext& run) override {
    const Operands node = operands(run);
    if (node.input(0).elements() != 1) {
      return InvalidArgument("the handle is ", node.input(0).shape, ", but must have one element");
    }
    const int32_t handle = *node.input(0).as<int32_t>();
    switch (node.op()) {
      case Op::kAssignVariable:
        return Assign(handle, node.input(1));
      case Op::kReadVariable:
        return Read(handle, node.output());
      case Op::kHashtableImport:
        return Import(handle, node.input(1), node.input(2));
      case Op::kHashtableFind:
        return Find(handle, node.input(1), node.input(2), node.output());
      default:
        *node.output().as<int64_t>() = Size(handle);
        return {};
    }
  }

 private:
  Status Assign(int32_t handle, const TensorView& value) {
    Variable& variable = resources_.variables[handle];
    BATON_RETURN_IF_ERROR(variable.memory.Reserve(std::max(value.bytes(), kLeastResourceBytes)));
    variable.type = value.type();
    variable.shape = value.shape;
    std::copy_n(value.data, value.bytes(), variable.memory.data());
    return {};
  }

  Status Read(int32_t handle, TensorView& output) const {
    const auto found = resources_.variables.find(handle);
    if (found == resources_.variables.end() || found->second.memory.data() == nullptr) {
      return InvalidArgument("the variable is read before anything is assigned to it");
    }
    const Variable& variable = found->second;
    if (variable.type != output.type()) {
      return InvalidArgument("the variable holds ", variable.type, ", not ", output.type());
    }
    return subgraph_.Store({output.info, variable.shape, variable.memory.data()}, output);
  }

  // As in TFLite, a table keeps what it was first given, and of equal keys the first.
  Status Import(int32_t handle, const TensorView& keys, const TensorView& values) {
    if (keys.shape != values.shape) {
      return InvalidArgument("the keys are ", keys.shape, " but the values are ", values.shape);
    }
    if (resources_.tables.contains(handle)) return {};
    // A few bytes of a tensor can name a long string any number of times.
    constexpr int64_t kBytesPerEntry = 2 * sizeof(std::string) + 4 * sizeof(void*);
    constexpr int64_t kHopelessBytes = int64_t{1} << 60;
    int64_t bytes = kLeastResourceBytes;
    for (int64_t i = 0; i < keys.elements() && bytes < kHopelessBytes; ++i) {
      bytes += kBytesPerEntry + std::ssize(BytesOfElement(keys, i)) +
               std::ssize(BytesOfElement(values, i));
    }
    BATON_ASSIGN_OR_RETURN(MemoryCharge charge, MemoryCharge::Of(bytes));
    HashTable& table = resources_.tables[handle] = {keys.type(), values.type(), std::move(charge)};
    for (int64_t i = 0; i < keys.elements(); ++i) {
      table.entries.emplace(BytesOfElement(keys, i), BytesOfElement(values, i));
    }
    return {};
  }

  Status Find(int32_t handle, const TensorView& keys, const TensorView& fallback,
              TensorView& output) const {
    const auto found = resources_.tables.find(handle);
    if (found == resources_.tables.end()) {
      return InvalidArgument("the table is searched before anything is imported into it");
    }
    const HashTable& table = found->second;
    if (table.key_type != keys.type() || table.value_type != output.type()) {
      return InvalidArgument("the table maps ", table.key_type, " to ", table.value_type, ", not ",
                             keys.type(), " to ", output.type());
    }
    if (fallback.elements() == 0) return InvalidArgument("the default value is empty");
    if (output.storage == Storage::kDynamic) {
      output.shape = keys.shape;
      BATON_RETURN_IF_ERROR(subgraph_.Fit(output));
    }
    for (int64_t i = 0; i < keys.elements(); ++i) {
      const auto entry = table.entries.find(BytesOfElement(keys, i));
      SetElement(output, i,
                 entry != table.entries.end() ? entry->second : BytesOfElement(fallback, 0));
    }
    return {};
  }

  int64_t Size(int32_t handle) const {
    const auto found = resources_.tables.find(handle);
    return found != resources_.tables.end() ? std::ssize(found->second.entries) : 0;
  }

  Resources& resources_;
};

}  // namespace

StepOr MakeResourceStep(const Operands& node, Subgraph& subgraph) {
  // Early converters gave handles the type int32.
  BATON_RETURN_IF_ERROR(CheckType(node, 0, {DataType::kResource, DataType::kInt32}));
  VariableShapes& shapes = subgraph.environment().variable_shapes;
  if (node.op() == Op::kAssignVariable) {
    shapes.NoteAssignment(node.input(0), node.input(1));
  } else if (node.op() == Op::kReadVariable) {
    const std::optional<Shape> shape = shapes.Find(node.input(0));
    node.output().shape = shape.value_or(node.output().shape);
    if (!shape) MarkOutputsDynamic(node);
  } else if (node.op() == Op::kHashtableImport) {
    BATON_RETURN_IF_ERROR(CheckType(node, 2, kPlainTypes));
  } else if (node.op() == Op::kHashtableFind) {
    BATON_RETURN_IF_ERROR(CheckLikeOutput(node, 2));
    node.output().shape = node.input(1).shape;
    if (node.input(1).storage == Storage::kDynamic) MarkOutputsDynamic(node);
  } else if (node.op() == Op::kHashtableSize) {
    node.output().shape = {1};
  }
  return std::make_unique<ResourceStep>(node, subgraph);
}

}  // namespace baton
