#include "tests/fuzz/recipe_mutations.h"

#include <algorithm>

#include "graph/types.h"
#include "tests/fuzz/hostile.h"

namespace baton::fuzz {
namespace {

using test::GraphRecipe;
using test::NodeRecipe;
using test::TensorRecipe;
using Role = TensorRecipe::Role;

// Counts the fields that it is shown, and changes the one at a position.
class FieldChanger final : public test::FieldVisitor {
 public:
  FieldChanger(int position, Random& random) : position_(position), random_(random) {}

  int count() const { return count_; }

  void Integer(int64_t& value) override {
    if (count_++ == position_) value = HostileInteger(value, random_);
  }
  void Real(double& value) override {
    if (count_++ == position_) value = HostileReal(value, random_);
  }
  void Choice(int64_t& index, int64_t choices) override {
    if (count_++ != position_) return;
    index = random_.OneIn(2) ? random_.Int(0, choices - 1) : index + random_.Pick({-1, 1});
  }

 private:
  int position_;
  Random& random_;
  int count_ = 0;
};

template <typename T>
void ChangeOneField(T& value, Random& random) {
  FieldChanger counter(-1, random);
  VisitFields(counter, value);
  FieldChanger changer(random.Int(0, counter.count() - 1), random);
  VisitFields(changer, value);
}

template <typename T>
T& AnyOf(std::vector<T>& list, Random& random) {
  if (list.empty()) list.emplace_back();
  return list[random.Int(0, std::ssize(list) - 1)];
}

// Sizes that are equal mostly have to be.
void ChangeSizeEverywhere(GraphRecipe& graph, const Shape& shape, Random& random) {
  if (shape.rank() == 0) return;
  const int64_t old = shape[random.Int(0, shape.rank() - 1)];
  const int64_t size = HostileInteger(old, random);
  for (TensorRecipe& tensor : graph.tensors) {
    if (tensor.role == Role::kConstant && tensor.quantization.empty() &&
        kIndexTypes.contains(tensor.type)) {
      continue;  // Its size is mostly a rank.
    }
    for (int axis = 0; axis < tensor.shape.rank(); ++axis) {
      if (tensor.shape[axis] == old) tensor.shape[axis] = size;
    }
  }
}

void ChangeTypeEverywhere(GraphRecipe& graph, DataType old, Random& random) {
  DataType type = old;
  ChangeOneField(type, random);
  for (TensorRecipe& tensor : graph.tensors) {
    if (tensor.type != old) continue;
    tensor.type = type;
    if (!kQuantizedTypes.contains(type)) {
      tensor.quantization = {};
    } else if (tensor.quantization.empty()) {
      tensor.quantization = {{0.25F}, {0}};
    }
  }
}

// The first input of `tail` becomes an output of `graph`, so that backends find nodes to fuse.
void Append(GraphRecipe& graph, GraphRecipe tail, Random& random) {
  const auto offset = static_cast<TensorId>(graph.tensors.size());
  const auto joint = std::ranges::find(tail.tensors, Role::kInput, &TensorRecipe::role);
  const TensorId output = AnyOf(graph.outputs, random);
  const auto renumber = [&](std::vector<TensorId>& ids) {
    for (TensorId& id : ids) {
      if (id < 0 || id >= std::ssize(tail.tensors)) continue;
      id = id == joint - tail.tensors.begin() ? output : id + offset;
    }
  };
  for (NodeRecipe& node : tail.nodes) {
    renumber(node.inputs);
    renumber(node.outputs);
    graph.nodes.push_back(node);
  }
  renumber(tail.outputs);
  graph.outputs = tail.outputs;
  graph.tensors.insert(graph.tensors.end(), tail.tensors.begin(), tail.tensors.end());
}

}  // namespace

void MutateRecipe(test::Recipe& recipe, const test::Recipe& other, Random& random) {
  GraphRecipe& graph = AnyOf(recipe, random);
  if (!other.empty() && graph.nodes.size() < 6 && random.OneIn(4)) {
    return Append(graph, other.front(), random);
  }
  NodeRecipe& node = AnyOf(graph.nodes, random);
  TensorRecipe& tensor = AnyOf(graph.tensors, random);
  // clang-format off
  switch (random.Int(0, 15)) {
    case 0: case 1: case 2: case 3: return ChangeOneField(node.attributes, random);
    case 4: return ChangeOneField(node, random);
    case 5: case 6: return ChangeOneField(tensor.shape, random);
    case 7: case 8: return ChangeSizeEverywhere(graph, tensor.shape, random);
    case 9: return ChangeOneField(tensor.quantization, random);
    case 10: return random.OneIn(2) ? ChangeOneField(tensor.type, random)
                                    : ChangeTypeEverywhere(graph, tensor.type, random);
    case 11: tensor.role = tensor.role == Role::kConstant ? Role::kInput : Role::kConstant; return;
    case 12: return ChangeOneField(recipe, random);
    default: return ChangeOneField(tensor.pattern, random);
  }
  // clang-format on
}

}  // namespace baton::fuzz
