// Graphs in a form that survives mutation. A tensor's elements are a short pattern that repeats, so
// that its shape and type can change alone.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graph/graph.h"

namespace baton::test {

struct TensorRecipe {
  enum class Role { kComputed, kInput, kConstant, kVariable };

  Role role = Role::kComputed;
  DataType type = DataType::kFloat32;
  Shape shape = {};
  // Several scales are a pattern too, unless they are for blocks.
  Quantization quantization = {};
  std::vector<double> pattern = {};
};

struct NodeRecipe {
  Op op = {};
  std::vector<TensorId> inputs = {};
  std::vector<TensorId> outputs = {};
  Attributes attributes = {};
};

struct GraphRecipe {
  std::vector<TensorRecipe> tensors = {};
  std::vector<NodeRecipe> nodes = {};
  std::vector<TensorId> outputs = {};
};

using Recipe = std::vector<GraphRecipe>;

Recipe RecipeOf(const Module& module);

// It fails only if the constants would be large. The graphs may well be invalid.
Result<Module> Cook(const Recipe& recipe);

// Repeats `pattern`, or 0 if it is empty, as nearly as the type can hold it.
void FillWithPattern(DataType type, std::span<std::byte> bytes, std::span<const double> pattern);

std::string Encode(Recipe recipe);
// Any bytes are a recipe.
Recipe DecodeRecipe(std::string_view bytes);

// Is shown each number of a value, and may change it. One that is out of range is then clamped.
class FieldVisitor {
 public:
  virtual ~FieldVisitor() = default;
  virtual void Integer(int64_t& value) = 0;
  virtual void Real(double& value) = 0;
  // One of `count` alternatives, or the length of a list that is shorter than `count`.
  virtual void Choice(int64_t& index, int64_t /*count*/) { Integer(index); }
};

void VisitFields(FieldVisitor& visitor, Recipe& recipe);
void VisitFields(FieldVisitor& visitor, NodeRecipe& node);
void VisitFields(FieldVisitor& visitor, Attributes& attributes);
void VisitFields(FieldVisitor& visitor, Quantization& quantization);
void VisitFields(FieldVisitor& visitor, Shape& shape);
void VisitFields(FieldVisitor& visitor, DataType& type);
void VisitFields(FieldVisitor& visitor, std::vector<double>& pattern);

}  // namespace baton::test
