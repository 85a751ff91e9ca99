// Operators that make a tensor from attributes, sizes or chance.

#include <bit>
#include <random>
#include <vector>

#include "graph/ops/random.h"
#include "import/onnx/operators.h"
#include "import/onnx/operators/common.h"

namespace baton::onnx {
namespace {

template <typename T>
Value ConstantOf(Call& n, const std::vector<T>& list, bool is_scalar) {
  return n.builder().Constant(is_scalar ? Shape() : Shape{std::ssize(list)}, list);
}

Value Constant(Call& n) {
  for (std::string_view name : {"value", "sparse_value"}) {
    if (!n.has(name)) continue;
    n.Set(0, n.Tensor(name));
    return {};
  }
  if (n.has("value_float")) return ConstantOf<float>(n, {n.Float("value_float")}, true);
  if (n.has("value_floats")) return ConstantOf(n, n.Floats("value_floats"), false);
  if (n.has("value_int")) return ConstantOf<int64_t>(n, {n.WideInt("value_int")}, true);
  if (n.has("value_ints")) return ConstantOf(n, n.Ints("value_ints"), false);
  // The characters lie in the file, which the model keeps.
  if (n.has("value_string"))
    return ConstantOf<std::string_view>(n, {n.String("value_string")}, true);
  if (n.has("value_strings")) return ConstantOf(n, n.Strings("value_strings"), false);
  return n.Invalid("it has no value");
}

Value ConstantOfShape(Call& n) {
  const Held value =
      n.has("value") ? n.Tensor("value") : Held{Scalar(n.builder(), 0, DataType::kFloat32)};
  n.Set(0, {.tensor = Fill(n.input(0, 1), value.tensor, value.tensor.type()),
            .is_uint4 = value.is_uint4});
  return {};
}

Value RangeOfInputs(Call& n) {
  n.Ignore({"stash_type"});  // Halves are computed as float32 anyway.
  const Value start = AsScalar(n.input(0));
  const Value limit = AsScalar(n.input(1));
  const Value step = AsScalar(n.input(2));
  // Steps that lead away from the limit give nothing, where the IR would fail.
  const Value reachable = Select(Greater(step, 0), Maximum(limit, start), Minimum(limit, start));
  return n.builder().Emit(Op::kRange, {start, reachable, step});
}

Value EyeLike(Call& n) {
  const Value x = n.input(0, 2);
  const Value diagonal = AlongAxis(Iota(Dim(x, 0)), 0, 2) + n.Int("k", 0);
  return Cast(Equal(diagonal, Iota(Dim(x, 1))), n.Type("dtype", x.type()));
}

Value Draw(Call& n, Op op, std::vector<Value> inputs, DataType type = DataType::kFloat32) {
  RandomAttributes seeds;
  if (n.has("seed")) {
    seeds.key = std::bit_cast<uint32_t>(n.Float("seed"));
  } else {
    std::random_device device;
    seeds.key = std::uniform_int_distribution<uint64_t>()(device);
  }
  inputs.push_back(
      n.builder().Add({.name = "random counter", .type = DataType::kUint64, .is_variable = true}));
  return n.builder().Emit(op, inputs, seeds, {type});
}

Value Uniform(Call& n, Value sizes) {
  const float low = n.Float("low", 0);
  return Draw(n, Op::kRandomUniform, {sizes}) * (n.Float("high", 1) - low) + low;
}

Value Normal(Call& n, Value sizes) {
  return Draw(n, Op::kRandomStandardNormal, {sizes}) * n.Float("scale", 1) + n.Float("mean", 0);
}

template <Value (*kDraw)(Call&, Value)>
Value RandomOfShape(Call& n) {
  return Cast(kDraw(n, n.builder().Indices(n.PerAxis("shape"))),
              n.Type("dtype", DataType::kFloat32));
}

template <Value (*kDraw)(Call&, Value)>
Value RandomLike(Call& n) {
  const Value x = n.input(0);
  return Cast(kDraw(n, ShapeOf(x)), n.Type("dtype", x.type()));
}

Value Bernoulli(Call& n, Value sizes) {
  return Less(Draw(n, Op::kRandomUniform, {sizes}), AsFloat(n.input(0)));
}

Value Multinomial(Call& n) {
  return Draw(n, Op::kMultinomial,
              {AsFloat(n.input(0, 2)), Scalar(n.builder(), n.Int("sample_size", 1))},
              n.Type("dtype", DataType::kInt32));
}

constexpr Operator kGeneratingOperators[] = {
    {"Bernoulli", RandomLike<Bernoulli>},
    {"Constant", Constant},
    {"ConstantOfShape", ConstantOfShape},
    {"EyeLike", EyeLike},
    {"Multinomial", Multinomial},
    {"RandomNormal", RandomOfShape<Normal>},
    {"RandomNormalLike", RandomLike<Normal>},
    {"RandomUniform", RandomOfShape<Uniform>},
    {"RandomUniformLike", RandomLike<Uniform>},
    {"Range", RangeOfInputs},
};

}  // namespace

std::span<const Operator> GeneratingOperators() { return kGeneratingOperators; }

}  // namespace baton::onnx
