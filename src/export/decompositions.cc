#include "export/decompositions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "base/errors.h"
#include "graph/ops/elementwise.h"
#include "graph/ops/image.h"
#include "graph/ops/matmul.h"
#include "graph/ops/normalization.h"
#include "graph/ops/reduction.h"
#include "graph/window.h"
#include "kernels/reference/elements.h"

namespace baton::tflite {
namespace {

// Collects the nodes that replace one. They compute in float32, unless they say otherwise.
class Recipe {
 public:
  Recipe(const Node& node, std::vector<TensorInfo>& tensors) : node_(node), tensors_(tensors) {}

  const Node& node() const { return node_; }
  // A copy, since the list grows.
  TensorInfo tensor(TensorId id) const { return tensors_[id]; }

  TensorId Add(Op op, std::vector<TensorId> inputs, TensorInfo result, Attributes options = {}) {
    nodes_.push_back({op, std::move(inputs), {AddTensor(std::move(result))}, std::move(options)});
    return nodes_.back().outputs.front();
  }
  // With a result of the shape of the first input.
  TensorId Map(Op op, const std::vector<TensorId>& inputs, Attributes options = {}) {
    return Add(op, inputs, {.shape = tensors_[inputs.front()].shape}, std::move(options));
  }
  TensorId ReduceRows(Op op, TensorId x) {
    Shape shape = tensors_[x].shape;
    shape.back() = 1;
    return Add(op, {x, Indices({1}, {shape.rank() - 1})}, {.shape = shape}, ReduceAttributes{true});
  }

  // `fill` gets a view of the elements to write.
  template <typename Fill>
  TensorId Constant(TensorInfo info, Fill fill) {
    Result<Buffer> buffer = Buffer::Allocate(StorageBytes(info.type, info.shape.elements()));
    if (buffer.ok()) {
      fill(TensorView{&info, info.shape, buffer->data()});
      info.constant = SharedBytes(*std::move(buffer));
    } else {
      status_ = buffer.status();
    }
    return AddTensor(std::move(info));
  }
  TensorId Scalar(float real, TensorInfo info = {}) {
    return Constant(std::move(info),
                    [&](const TensorView& view) { reference::RealWriter(view).Set(0, real); });
  }
  TensorId Indices(const Shape& shape, const Shape& values) {
    return Constant({.type = DataType::kInt32, .shape = shape}, [&](const TensorView& view) {
      for (int i = 0; i < values.rank(); ++i) reference::StoreInteger(view, i, values[i]);
    });
  }

  TensorId RealInput() {
    const TensorId x = node_.inputs.front();
    const DataType type = tensors_[x].type;
    if (type == DataType::kFloat32) return x;
    return Map(kQuantizedTypes.contains(type) ? Op::kDequantize : Op::kCast, {x});
  }

  // Makes the last result the node's output.
  Result<std::vector<Node>> Finish() && {
    BATON_RETURN_IF_ERROR(status_);
    const TensorId last = nodes_.back().outputs.front();
    const DataType type = tensors_[node_.outputs.front()].type;
    if (tensors_[last].type == type) {
      nodes_.back().outputs = node_.outputs;
      tensors_.pop_back();
    } else {
      const Op encode = kQuantizedTypes.contains(type) ? Op::kQuantize : Op::kCast;
      nodes_.push_back({encode, {last}, node_.outputs});
    }
    return std::move(nodes_);
  }

 private:
  TensorId AddTensor(TensorInfo info) {
    tensors_.push_back(std::move(info));
    return static_cast<TensorId>(tensors_.size() - 1);
  }

  const Node& node_;
  std::vector<TensorInfo>& tensors_;
  std::vector<Node> nodes_;
  Status status_;
};

void SpellReciprocal(Recipe& r) {
  const TensorId x = r.RealInput();
  r.Add(Op::kDiv, {r.Scalar(1), x}, {.shape = r.tensor(x).shape});
}

void ApplyVectors(Recipe& r, TensorId x) {
  const std::vector<TensorId>& inputs = r.node().inputs;
  if (inputs.size() > 1 && inputs[1] != kNoTensor) x = r.Map(Op::kMul, {x, inputs[1]});
  if (inputs.size() > 2 && inputs[2] != kNoTensor) r.Map(Op::kAdd, {x, inputs[2]});
}

void SpellLayerNorm(Recipe& r) {
  const auto& [epsilon, centred] = r.node().attributes<LayerNormAttributes>();
  TensorId x = r.RealInput();
  if (centred) x = r.Map(Op::kSub, {x, r.ReduceRows(Op::kMean, x)});
  const TensorId variance = r.ReduceRows(Op::kMean, r.Map(Op::kSquare, {x}));
  const TensorId scale = r.Map(Op::kRsqrt, {r.Map(Op::kAdd, {variance, r.Scalar(epsilon)})});
  ApplyVectors(r, r.Map(Op::kMul, {x, scale}));
}

void SpellL2Normalization(Recipe& r, float least_norm) {
  const TensorId x = r.RealInput();
  const TensorId norm = r.Map(Op::kSqrt, {r.ReduceRows(Op::kSum, r.Map(Op::kSquare, {x}))});
  r.Map(Op::kDiv, {x, r.Map(Op::kMaximum, {norm, r.Scalar(least_norm)})});
}

// Of ranks that are known, and leave room for one more axis.
bool IsPlainProduct(const Node& node, std::span<const TensorInfo> tensors) {
  const auto fits = [&](TensorId id) {
    return kIndexTypes.contains(tensors[id].type) &&
           Range{2, kMaxRank}.contains(tensors[id].shape.rank());
  };
  return node.op == Op::kBatchMatmul && std::ranges::all_of(node.inputs, fits) &&
         fits(node.outputs.front());
}

// TFLite multiplies no matrices of int32 or int64, so every term gets an element of its own.
void SpellPlainProduct(Recipe& r) {
  const auto& product = r.node().attributes<BatchMatMulAttributes>();
  const TensorInfo result = r.tensor(r.node().outputs.front());
  // With an axis of size 1 before the last `trailing` ones.
  const auto spread = [&](TensorId x, int trailing) {
    const Shape given = r.tensor(x).shape;
    Shape shape;
    for (int axis = 0; axis <= given.rank(); ++axis) {
      if (axis == given.rank() - trailing) shape.push_back(1);
      if (axis < given.rank()) shape.push_back(given[axis]);
    }
    return r.Add(Op::kExpandDims, {x, r.Indices({1}, {given.rank() - trailing})},
                 {.type = result.type, .shape = shape});
  };
  const auto operand = [&](int index, bool transposed) {
    const TensorId x = r.node().inputs[index];
    if (!transposed) return x;
    Shape shape = r.tensor(x).shape;
    Shape order;
    for (int axis = 0; axis < shape.rank(); ++axis) order.push_back(axis);
    std::swap(shape[shape.rank() - 2], shape.back());
    std::swap(order[shape.rank() - 2], order.back());
    return r.Add(Op::kTranspose, {x, r.Indices({shape.rank()}, order)},
                 {.type = result.type, .shape = shape});
  };
  const TensorId rows = spread(operand(0, product.transpose_a), 1);
  const TensorId columns = spread(operand(1, !product.transpose_b), 2);
  Shape shape = result.shape;
  shape.push_back(r.tensor(rows).shape.back());
  const TensorId terms = r.Add(Op::kMul, {rows, columns}, {.type = result.type, .shape = shape});
  r.Add(Op::kSum, {terms, r.Indices({1}, {shape.rank() - 1})}, result, ReduceAttributes{false});
}

// As far as the windows reach. Without a `filler` it adds zeros.
TensorId PadForWindows(Recipe& r, TensorId x, const Window& window, TensorId filler = kNoTensor) {
  const TensorInfo image = r.tensor(x);
  Shape padded = image.shape;
  Shape margins = Shape::Filled(8, 0);
  for (int axis : {1, 2}) {
    const WindowAxis& along = axis == 1 ? window.y : window.x;
    const int64_t end = along.output > 0 ? along.Span({0, along.output}).end : 0;
    margins[2 * axis] = along.pad_before;
    margins[2 * axis + 1] = std::max<int64_t>(end - along.input, 0);
    padded[axis] += margins[2 * axis] + margins[2 * axis + 1];
  }
  std::vector inputs = {x, r.Indices({4, 2}, margins)};
  if (filler != kNoTensor) inputs.push_back(filler);
  return r.Add(filler != kNoTensor ? Op::kPadv2 : Op::kPad, inputs,
               {.type = image.type, .shape = padded, .quantization = image.quantization});
}

// What each result must be multiplied by, so that the zeros in its window do not count.
TensorId PaddingCorrections(Recipe& r, const Window& window) {
  const auto share = [](const WindowAxis& axis, int64_t out) {
    return static_cast<double>(axis.taps) / static_cast<double>(axis.TapsInside(out).size());
  };
  const bool is_root = r.node().op == Op::kL2Pool2D;
  return r.Constant({.shape = {window.y.output, window.x.output, 1}}, [&](const TensorView& view) {
    for (int64_t i = 0; i < view.elements(); ++i) {
      const double factor =
          share(window.y, i / window.x.output) * share(window.x, i % window.x.output);
      view.as<float>()[i] = static_cast<float>(is_root ? std::sqrt(factor) : factor);
    }
  });
}

bool PlacesAlike(Padding padding, const WindowAxis& axis) {
  WindowAxis placed = axis;
  placed.pad_before = 0;
  placed = PlaceWindow(padding, placed);
  return placed.output == axis.output && placed.pad_before == axis.pad_before;
}

void SpellBorder(Recipe& r) {
  const Op op = r.node().op;
  const TensorId x = r.node().inputs.front();
  const TensorInfo image = r.tensor(x);
  const TensorInfo result = r.tensor(r.node().outputs.front());
  std::array views = {TensorView{&image, image.shape}};
  const Window window = PoolWindow({Node{.inputs = {0}, .options = r.node().options}, views});
  PoolAttributes pool = r.node().attributes<PoolAttributes>();
  pool.border = {};

  for (Padding padding : {Padding::kValid, Padding::kSame}) {
    if (!PlacesAlike(padding, window.y) || !PlacesAlike(padding, window.x)) continue;
    pool.padding = padding;
    r.Add(op, {x}, result, pool);
    return;
  }
  if (op == Op::kMaxPool2D) {
    const TensorId least =
        r.Scalar(Clamp().min, {.type = image.type, .quantization = image.quantization});
    r.Add(op, {PadForWindows(r, x, window, least)}, result, pool);
    return;
  }
  const ArithmeticAttributes last = {std::exchange(pool.activation, {})};
  const TensorId diluted =
      r.Add(op, {PadForWindows(r, r.RealInput(), window)}, {.shape = result.shape}, pool);
  r.Map(Op::kMul, {diluted, PaddingCorrections(r, window)}, last);
}

}  // namespace

Result<std::vector<Node>> Decompose(const Node& node, std::vector<TensorInfo>& tensors) {
  const bool is_pool = node.op == Op::kAveragePool2D || node.op == Op::kL2Pool2D ||
                       node.op == Op::kMaxPool2D || node.op == Op::kMaxPoolWithArgmax2D;
  Recipe recipe(node, tensors);
  if (node.op == Op::kReciprocal) {
    SpellReciprocal(recipe);
  } else if (node.op == Op::kBatchNorm) {
    ApplyVectors(recipe, recipe.RealInput());
  } else if (node.op == Op::kLayerNorm) {
    SpellLayerNorm(recipe);
  } else if (IsPlainProduct(node, tensors)) {
    SpellPlainProduct(recipe);
  } else if (const auto& least_norm = node.attributes<L2NormAttributes>().least_norm;
             node.op == Op::kL2Normalization && least_norm) {
    SpellL2Normalization(recipe, *least_norm);
  } else if (is_pool && node.attributes<PoolAttributes>().border != Border()) {
    SpellBorder(recipe);
  } else {
    return std::vector{node};
  }
  return std::move(recipe).Finish();
}

}  // namespace baton::tflite
