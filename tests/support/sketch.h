// Graphs whose encodings, weights and unstated attributes are random.
#pragma once

#include <string>
#include <vector>

#include "graph/ops/convolution.h"
#include "tests/support/graph_builder.h"
#include "tests/support/random.h"

namespace baton::test {

struct Filter {
  int64_t outputs = 1;
  Size2D size = {};
  int64_t groups = 1;  // CONV_2D only.
  // Quantized only. Its magnitude is about this, and the output's scale is wide enough for it.
  int32_t huge_bias = 0;
};

// Activations stand for numbers of a few units, so that they seldom saturate.
class Sketch {
 public:
  // Of float32, int8 or uint8.
  explicit Sketch(Random& random);
  Sketch(Random& random, DataType type) : random_(random), type_(type) {}

  Random& random() const { return random_; }
  DataType type() const { return type_; }
  bool is_float() const { return type_ == DataType::kFloat32; }
  GraphBuilder& builder() { return builder_; }
  Shape shape(TensorId id) const;
  Graph Build(const std::vector<TensorId>& outputs) const { return builder_.Build(outputs); }

  Encoding AnyEncoding(DataType type);
  Encoding AnyEncoding() { return AnyEncoding(type_); }
  Clamp AnyActivation();
  // From 1 to a few of the widest vectors.
  int64_t AnyChannels();

  TensorId Input(const Shape& shape) { return builder_.Input(shape, AnyEncoding()); }
  TensorId Image(int64_t channels);
  TensorId Constant(const Shape& shape);
  // float32, whatever the sketch's type.
  TensorId Reals(const Shape& shape, float limit = 2) { return Constant(shape, {}, limit); }

  // With an output that is encoded in a way of its own.
  TensorId Add(Op op, const std::vector<TensorId>& inputs, const Attributes& attributes = {}) {
    return builder_.Add(op, inputs, attributes, AnyEncoding());
  }
  // With an output that is encoded like `x`.
  TensorId Pad(TensorId x, const std::vector<int32_t>& margins);

  // `op` is any of the three that have weights. A FULLY_CONNECTED takes only the activation.
  TensorId Weighted(Op op, TensorId x, const Filter& filter, const ConvAttributes& attributes);

  // Each has an output that is not empty.
  TensorId AnyConvolution(Op op, TensorId x, Filter filter, Clamp activation);
  TensorId AnyPool(Op op, TensorId x);
  TensorId AnyPoolWithBorder(Op op, TensorId x);
  TensorId AnyResize(TensorId x);

 private:
  Encoding WeightEncoding(int64_t outputs, int axis, float limit);
  TensorId Constant(const Shape& shape, const Encoding& encoding, float limit);
  TensorId Bias(const Filter& filter);

  Random& random_;
  DataType type_;
  GraphBuilder builder_;
};

// Floats from -limit to limit, or else any bytes.
void FillElements(Random& random, DataType type, std::span<std::byte> bytes, float limit = 3);

// A line for each node, with its tensors and its window.
std::string Describe(const Graph& graph);

}  // namespace baton::test
