// Walks the numbers of a recipe. An operator's attributes need only be named in the list below.

#include <algorithm>
#include <array>
#include <concepts>
#include <limits>
#include <optional>
#include <tuple>
#include <type_traits>

#include "graph/op_definition.h"
#include "graph/ops/convolution.h"
#include "graph/ops/convolution_nd.h"
#include "graph/ops/detection.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/gathering.h"
#include "graph/ops/generating.h"
#include "graph/ops/image.h"
#include "graph/ops/interpreted.h"
#include "graph/ops/matmul.h"
#include "graph/ops/movement.h"
#include "graph/ops/normalization.h"
#include "graph/ops/padding.h"
#include "graph/ops/random.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/recurrent.h"
#include "graph/ops/reduce_window.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshape.h"
#include "graph/ops/scan.h"
#include "graph/ops/scattering.h"
#include "graph/ops/stablehlo.h"
#include "tests/support/recipe.h"

namespace baton::test {
namespace {

using AttributeTypes =
    std::tuple<ArithmeticAttributes, AxisAttributes, BatchMatMulAttributes, BitGeneratorAttributes,
               BucketizeAttributes, CallAttributes, Conv3DAttributes, ConvAttributes,
               CumsumAttributes, DepthBlockAttributes, DetectionAttributes, FakeQuantAttributes,
               FullyConnectedAttributes, GatherAttributes, GeluAttributes, HandleAttributes,
               L2NormAttributes, LayerNormAttributes, LeakyReluAttributes, LocalResponseAttributes,
               MirrorPadAttributes, PoolAttributes, RandomAttributes, RecurrentAttributes,
               ReduceAttributes, ReduceWindowAttributes, ReshapeAttributes, ResizeAttributes,
               ReverseSequenceAttributes, ScanAttributes, ShapeAttributes, SliceStackAttributes,
               SoftmaxAttributes, SparseLookupAttributes, SparseToDenseAttributes,
               SqueezeAttributes, StablehloPadAttributes, StridedSliceAttributes, SvdfAttributes>;

// clang-format off
constexpr auto LastOf(Combiner) { return Combiner::kAny; }
constexpr auto LastOf(CellActivation::Curve) { return CellActivation::Curve::kSignBit; }
constexpr auto LastOf(Padding) { return Padding::kValid; }
constexpr auto LastOf(ScanCurve) { return ScanCurve::kRelu; }
constexpr auto LastOf(SparseLookupAttributes::Divisor) { return SparseLookupAttributes::Divisor::kNormOfWeights; }
constexpr auto LastOf(TensorRecipe::Role) { return TensorRecipe::Role::kVariable; }
// clang-format on

class FieldWalker {
 public:
  explicit FieldWalker(FieldVisitor& visitor) : visitor_(visitor) {}

  template <typename T>
  void Visit(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(Choose(static_cast<int>(value), static_cast<int>(LastOf(value)) + 1));
    } else if constexpr (std::is_floating_point_v<T>) {
      double wide = value;
      visitor_.Real(wide);
      value = static_cast<T>(wide);
    } else if constexpr (std::is_integral_v<T>) {
      auto wide = static_cast<int64_t>(value);
      visitor_.Integer(wide);
      using Limits = std::numeric_limits<T>;
      if constexpr (std::is_signed_v<T>)
        wide = std::clamp<int64_t>(wide, Limits::min(), Limits::max());
      value = static_cast<T>(wide);
    } else {
      VisitMembers(value);
    }
  }

  void Visit(bool& value) { value = Choose(value, 2) != 0; }

  void Visit(DataType& type) {
    constexpr int kUnusedCode = 14;
    const int64_t code = Choose(static_cast<int>(type), static_cast<int>(DataType::kBfloat16) + 1);
    type = code == kUnusedCode ? DataType::kFloat32 : static_cast<DataType>(code);
  }

  void Visit(Op& op) {
    const std::span all = AllDefinitions();
    const int64_t index = std::ranges::find(all, op, &OpDefinition::op) - all.begin();
    op = all[Choose(index, std::ssize(all))].op;
    if (op == Op::kCustom) op = Op::kIdentity;  // It would need an app's kernel.
  }

  // No file can reverse one: it names an activation, and the passes only compose those.
  void Visit(Clamp& bounds) {
    VisitMembers(bounds);
    if (!(bounds.min <= bounds.max)) bounds = {};
  }

  void Visit(Shape& shape) {
    std::vector dims(shape.begin(), shape.end());
    Visit(dims, kMaxRank);
    shape = Shape(dims);
  }

  void Visit(Attributes& attributes) {
    [&]<typename... Types>(std::tuple<Types...>*) {
      const std::array holds = {true, attributes.find<Types>() != nullptr...};
      int64_t index = std::ssize(holds) - 1;
      while (!holds[index]) --index;
      index = Choose(index, std::ssize(holds));
      if (index == 0) attributes = {};
      ((--index == 0 ? VisitAs<Types>(attributes) : void()), ...);
    }(static_cast<AttributeTypes*>(nullptr));
  }

  template <typename T>
  void Visit(std::vector<T>& list, int64_t longest = 255) {
    list.resize(Choose(std::ssize(list), longest + 1), list.empty() ? T() : T(list.back()));
    for (T& item : list) Visit(item);
  }

  template <typename T, size_t kSize>
  void Visit(std::array<T, kSize>& list) {
    for (T& item : list) Visit(item);
  }

  template <typename T>
  void Visit(std::optional<T>& optional) {
    if (Choose(optional.has_value(), 2) == 0) return optional.reset();
    Visit(optional ? *optional : optional.emplace());
  }

 private:
  int64_t Choose(int64_t index, int64_t count) {
    index = std::min(index, count - 1);
    visitor_.Choice(index, count);
    return std::clamp<int64_t>(index, 0, count - 1);
  }

  template <typename T>
  void VisitAs(Attributes& attributes) {
    T value = attributes.as<T>();
    Visit(value);
    attributes = value;
  }

  void VisitEach(auto&... members) { (Visit(members), ...); }

  // A struct has as many members as it takes initializers.
  template <typename T>
  void VisitMembers(T& value) {
    // clang-format off
    if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e, f, g, h, i, j, k] = value; VisitEach(a, b, c, d, e, f, g, h, i, j, k);
    } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e, f, g, h, i, j] = value; VisitEach(a, b, c, d, e, f, g, h, i, j);
    } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e, f, g, h, i] = value; VisitEach(a, b, c, d, e, f, g, h, i);
    } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e, f, g, h] = value; VisitEach(a, b, c, d, e, f, g, h);
    } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e, f, g] = value; VisitEach(a, b, c, d, e, f, g);
    } else if constexpr (requires { T{{}, {}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e, f] = value; VisitEach(a, b, c, d, e, f);
    } else if constexpr (requires { T{{}, {}, {}, {}, {}}; }) {
      auto& [a, b, c, d, e] = value; VisitEach(a, b, c, d, e);
    } else if constexpr (requires { T{{}, {}, {}, {}}; }) {
      auto& [a, b, c, d] = value; VisitEach(a, b, c, d);
    } else if constexpr (requires { T{{}, {}, {}}; }) {
      auto& [a, b, c] = value; VisitEach(a, b, c);
    } else if constexpr (requires { T{{}, {}}; }) {
      auto& [a, b] = value; VisitEach(a, b);
    } else if constexpr (requires { T{{}}; }) {
      auto& [a] = value; VisitEach(a);
    }
    // clang-format on
  }

  FieldVisitor& visitor_;
};

}  // namespace

void VisitFields(FieldVisitor& visitor, Recipe& recipe) { FieldWalker(visitor).Visit(recipe); }
void VisitFields(FieldVisitor& visitor, NodeRecipe& node) { FieldWalker(visitor).Visit(node); }
void VisitFields(FieldVisitor& visitor, Attributes& attributes) {
  FieldWalker(visitor).Visit(attributes);
}
void VisitFields(FieldVisitor& visitor, Quantization& quantization) {
  FieldWalker(visitor).Visit(quantization);
}
void VisitFields(FieldVisitor& visitor, Shape& shape) { FieldWalker(visitor).Visit(shape); }
void VisitFields(FieldVisitor& visitor, DataType& type) { FieldWalker(visitor).Visit(type); }
void VisitFields(FieldVisitor& visitor, std::vector<double>& pattern) {
  FieldWalker(visitor).Visit(pattern);
}

}  // namespace baton::test
