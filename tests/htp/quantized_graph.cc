#include "tests/htp/quantized_graph.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "graph/ops/elementwise.h"
#include "graph/ops/gathering.h"
#include "graph/ops/image.h"
#include "graph/ops/matmul.h"
#include "graph/ops/movement.h"
#include "graph/ops/normalization.h"
#include "graph/ops/padding.h"
#include "graph/ops/rearranging.h"
#include "graph/ops/reduction.h"
#include "graph/ops/reshape.h"
#include "tests/support/sketch.h"

namespace baton::test {
namespace {

// Beyond this an image is made smaller, so that the reference kernels stay quick.
constexpr int64_t kManyElements = 3000;

std::vector<int32_t> AsList(const Shape& shape) { return {shape.begin(), shape.end()}; }

// Every operator takes an image and gives one, so any may follow any other.
class QuantizedGrower {
 public:
  explicit QuantizedGrower(Random& random) : random_(random), is_mixed_(random.OneIn(3)) {
    sketch_.emplace(random, AnyType());
    for (int left = random.Pick({1, 1, 2}); left > 0; --left) Keep(AnyInput());
  }

  void Grow() {
    const TensorId x = random_.OneIn(4) ? AnyImage() : images_.back();
    std::erase(unread_, x);
    UseType(b().encoding(x).type);
    Keep(s().shape(x).elements() > kManyElements ? Sliced(x) : AnyOperator(x));
  }

  Graph Finish() {
    const TensorId extra = AnyImage();
    if (random_.OneIn(3) && std::ranges::count(unread_, extra) == 0) unread_.push_back(extra);
    for (TensorId& id : unread_) {
      if (random_.OneIn(2)) id = random_.OneIn(3) ? Moved(Real(id)) : Real(id);
    }
    return WithDeclaredShapes(s().Build(unread_));
  }

 private:
  Sketch& s() { return *sketch_; }
  GraphBuilder& b() { return s().builder(); }

  // A sketch makes weights and outputs for one type.
  void UseType(DataType type) {
    GraphBuilder so_far = std::move(b());
    sketch_.emplace(random_, type).builder() = std::move(so_far);
  }

  DataType AnyType() { return random_.Pick({DataType::kInt8, DataType::kUint8, DataType::kInt16}); }
  TensorId AnyImage() { return images_[random_.Int(0, std::ssize(images_) - 1)]; }
  int AnyAxis() { return random_.Int(1, 3); }
  TensorId Scalar(float number) { return b().Constant<float>({}, {number}); }

  void Keep(TensorId image) {
    images_.push_back(image);
    unread_.push_back(image);
  }

  TensorId Quantized(TensorId x) {
    return b().Add(Op::kQuantize, {x}, {}, s().AnyEncoding(is_mixed_ ? AnyType() : s().type()));
  }

  // Most readers share one dequantize.
  TensorId Real(TensorId x) {
    if (!reals_.contains(x) || random_.OneIn(4)) reals_[x] = b().Add(Op::kDequantize, {x}, {}, {});
    return reals_[x];
  }

  TensorId AnyInput() {
    if (random_.OneIn(2)) return s().Image(random_.Int(1, 12));
    if (!float_input_) {
      float_input_ = b().Input({1, random_.Int(1, 9), random_.Int(1, 12), random_.Int(1, 12)});
    }
    return Quantized(random_.OneIn(2) ? Moved(*float_input_) : *float_input_);
  }

  // The oldest image of this shape, which may be `x` itself.
  TensorId TwinOf(TensorId x) {
    const Graph graph = WithDeclaredShapes(s().Build({}));
    const TensorId twin = *std::ranges::find_if(
        images_, [&](TensorId id) { return graph.tensors[id].shape == graph.tensors[x].shape; });
    std::erase(unread_, twin);
    return twin;
  }

  TensorId TwinInType(TensorId x) {
    const TensorId twin = TwinOf(x);
    return b().encoding(twin).type == s().type() ? twin : s().Add(Op::kQuantize, {twin});
  }

  TensorId AnyOperator(TensorId x) {
    using Family = TensorId (QuantizedGrower::*)(TensorId);
    using Self = QuantizedGrower;
    if (random_.OneIn(40)) return FloatsOnly(x);
    const auto family = random_.Pick<Family>(
        {&Self::Product, &Self::Product, &Self::Product, &Self::Resampled, &Self::Mapped,
         &Self::Combined, &Self::Combined, &Self::Reduced, &Self::Normalized, &Self::Moved,
         &Self::Moved, &Self::Joined, &Self::Quantized, &Self::Island, &Self::Island});
    return (this->*family)(x);
  }

  TensorId Product(TensorId x) {
    const int64_t depth = s().shape(x).back();
    const int64_t outputs = random_.OneIn(2) ? depth : s().AnyChannels();
    switch (random_.Int(0, 6)) {
      case 0:
        return s().AnyConvolution(Op::kDepthwiseConv2D, x, {depth * random_.Pick({1, 1, 2})},
                                  s().AnyActivation());
      case 1: {
        const int64_t groups = depth % 2 == 0 ? 2 : depth;
        return s().AnyConvolution(Op::kConv2D, x, {.outputs = 2 * groups, .groups = groups}, {});
      }
      case 2:
        return s().Weighted(Op::kTransposeConv, x, {random_.Int(1, 9), {3, random_.Int(2, 4)}},
                            {random_.Pick({Padding::kSame, Padding::kValid}), {2, 2}});
      case 3: {
        Shape image = s().shape(x);
        image.back() = outputs;
        const TensorId rows = s().Weighted(Op::kFullyConnected, x, {outputs}, {});
        return b().Add(Op::kReshape, {rows}, ReshapeAttributes{image});
      }
      case 4:
        return s().Add(Op::kBatchMatmul, {x, TwinInType(x)},
                       BatchMatMulAttributes{.transpose_b = true});
      default:
        return s().AnyConvolution(Op::kConv2D, x, {outputs}, s().AnyActivation());
    }
  }

  TensorId Resampled(TensorId x) {
    const Op pool = random_.Pick({Op::kMaxPool2D, Op::kAveragePool2D});
    if (random_.OneIn(3)) return s().AnyResize(x);
    return random_.OneIn(4) ? s().AnyPoolWithBorder(pool, x) : s().AnyPool(pool, x);
  }

  TensorId Mapped(TensorId x) {
    const Op op =
        random_.Pick({Op::kAbs, Op::kElu, Op::kErf, Op::kExp, Op::kFloor, Op::kGelu, Op::kHardSwish,
                      Op::kLeakyRelu, Op::kLog, Op::kLogistic, Op::kNeg, Op::kReciprocal, Op::kRelu,
                      Op::kRelu6, Op::kReluN1To1, Op::kRsqrt, Op::kSqrt, Op::kSquare, Op::kTanh});
    return s().Add(op, {x}, op == Op::kLeakyRelu ? LeakyReluAttributes{0.2F} : Attributes());
  }

  TensorId Combined(TensorId x) {
    const Op op = random_.Pick({Op::kAdd, Op::kAdd, Op::kSub, Op::kMul, Op::kDiv, Op::kMaximum,
                                Op::kMinimum, Op::kPrelu, Op::kSquaredDifference});
    Shape broadcast = s().shape(x);
    for (int axis = 0; axis < 4; ++axis)
      broadcast[axis] = random_.Pick<int64_t>({1, broadcast[axis]});
    std::vector<TensorId> inputs = {x, random_.OneIn(3) ? s().Constant(broadcast) : TwinInType(x)};
    if (random_.OneIn(2)) std::ranges::reverse(inputs);
    const bool clamps = op == Op::kAdd || op == Op::kSub || op == Op::kMul;
    return s().Add(op, inputs, clamps ? ArithmeticAttributes{s().AnyActivation()} : Attributes());
  }

  TensorId Reduced(TensorId x) {
    const Op op = random_.Pick({Op::kMean, Op::kMean, Op::kSum, Op::kReduceMax, Op::kReduceMin});
    const TensorId axes = random_.OneIn(3) ? b().Indices({1, 2}) : b().Indices({AnyAxis()});
    return s().Add(op, {x, axes}, ReduceAttributes{true});
  }

  TensorId Normalized(TensorId x) {
    const Op op = random_.Pick(
        {Op::kBatchNorm, Op::kL2Normalization, Op::kLayerNorm, Op::kLogSoftmax, Op::kSoftmax});
    if (op != Op::kBatchNorm && op != Op::kLayerNorm) return s().Add(op, {x});
    const Shape row = {s().shape(x).back()};
    return s().Add(op, {x, s().Reals(row), s().Reals(row)},
                   op == Op::kLayerNorm ? LayerNormAttributes{1e-5F} : Attributes());
  }

  TensorId Sliced(TensorId x) {
    const Shape shape = s().shape(x);
    std::vector<int32_t> begin;
    std::vector<int32_t> size;
    for (int64_t length : shape) {
      size.push_back(random_.Int(1, std::min<int64_t>(length, 12)));
      begin.push_back(random_.Int(0, length - size.back()));
    }
    return b().Add(Op::kSlice, {x, b().Indices(begin), b().Indices(size)});
  }

  // It takes floats too.
  TensorId Moved(TensorId x) {
    const Shape shape = s().shape(x);
    const int axis = AnyAxis();
    std::vector<int32_t> list = {1, 1, 1, 1};
    list[axis] = 2;
    switch (random_.Int(0, 11)) {
      case 0:
        list = {0, 1, 2, 3};
        std::swap(list[axis], list[AnyAxis()]);
        return b().Add(Op::kTranspose, {x, b().Indices(list)});
      case 1:
        return b().Add(Op::kReshape,
                       {x, b().Indices(AsList({shape[0], shape[3], shape[1], shape[2]}))});
      case 2:
        return s().Pad(x, {0, 0, random_.Int(0, 2), 1, 0, random_.Int(0, 2), 0, random_.Int(0, 1)});
      case 3:
        return b().Add(Op::kMirrorPad, {x, b().Constant<int32_t>({4, 2}, {0, 0, 1, 0, 1, 1, 0, 0})},
                       MirrorPadAttributes{true});
      case 4:
        return b().Add(Op::kStridedSlice, {x, b().Indices({0, 0, 0, 0}), b().Indices(AsList(shape)),
                                           b().Indices(list)});
      case 5:
        return b().Add(Op::kTile, {x, b().Indices(list)});
      case 6:
        return b().Add(Op::kReverseV2, {x, b().Indices({axis})});
      case 7:
        return b().Add(Op::kGather, {x, b().Indices({random_.Int(0, shape[axis] - 1), 0})},
                       GatherAttributes{axis});
      case 8:
        return b().Add(Op::kResizeNearestNeighbor,
                       {x, b().Indices({random_.Int(1, 12), random_.Int(1, 12)})});
      case 9:
        if (shape[axis] % 2 != 0) break;
        return b().AddWithOutputs(Op::kSplit, {b().Indices({axis}), x}, {},
                                  {b().encoding(x), b().encoding(x)})[random_.Int(0, 1)];
      case 10:
        if (shape[3] % 4 == 0) return b().Add(Op::kDepthToSpace, {x}, DepthBlockAttributes{2});
        if (shape[1] % 2 != 0 || shape[2] % 2 != 0) break;
        return b().Add(Op::kSpaceToDepth, {x}, DepthBlockAttributes{2});
      default:
        break;
    }
    return Sliced(x);
  }

  TensorId Joined(TensorId x) {
    return s().Add(Op::kConcatenation, {x, TwinInType(x)}, AxisAttributes{AnyAxis()});
  }

  // Of floats.
  TensorId Curved(TensorId x) {
    const TensorId bent =
        b().Add(random_.Pick({Op::kSin, Op::kCos, Op::kLogistic, Op::kTanh}), {x});
    return b().Add(random_.Pick({Op::kMul, Op::kAdd}),
                   {bent, random_.OneIn(2) ? x : Scalar(random_.Real(-2, 2))});
  }

  TensorId Island(TensorId x) {
    const TensorId real = Formula(x);
    if (random_.OneIn(8)) Keep(Quantized(real));
    return Quantized(random_.OneIn(5) ? Moved(real) : real);
  }

  TensorId Formula(TensorId x) {
    const TensorId real = Real(x);
    const Shape row = {s().shape(x).back()};
    switch (random_.Int(0, 9)) {
      case 0:
        return real;
      case 1:
        return Curved(Moved(real));
      case 2:
        return b().Add(random_.Pick({Op::kAdd, Op::kSub, Op::kMul}), {real, Real(TwinOf(x))},
                       ArithmeticAttributes{s().AnyActivation()});
      case 3:
        return b().Add(Op::kMul, {real, b().Add(Op::kReciprocal, {Real(TwinOf(x))})});
      case 4:
        return b().Add(Op::kMul, {b().Add(Op::kLogistic, {real}), Real(TwinOf(x))});
      case 5:
        return b().Add(Op::kAdd, {b().Add(Op::kMul, {real, s().Reals(row)}), s().Reals(row)});
      case 6:
        return b().Add(Op::kConcatenation, {Curved(real), Real(TwinOf(x))},
                       AxisAttributes{AnyAxis()});
      case 7: {
        const TensorId sum = b().Add(Op::kSum, {b().Add(Op::kSquare, {real}), b().Indices({3})},
                                     ReduceAttributes{true});
        const TensorId bounded = b().Add(Op::kMaximum, {sum, Scalar(1e-12F)});
        return b().Add(Op::kMul, {real, b().Add(Op::kRsqrt, {bounded})});
      }
      default:
        return Curved(real);
    }
  }

  TensorId FloatsOnly(TensorId x) {
    return Quantized(b().Add(Op::kCumsum, {Real(x), b().Indices({AnyAxis()})}));
  }

  Random& random_;
  bool is_mixed_;
  std::optional<Sketch> sketch_;
  std::optional<TensorId> float_input_;
  std::vector<TensorId> images_;
  std::vector<TensorId> unread_;
  std::map<TensorId, TensorId> reals_;
};

}  // namespace

Graph AnyQuantizedGraph(Random& random) {
  QuantizedGrower grower(random);
  for (int left = random.Int(3, 14); left > 0; --left) grower.Grow();
  return grower.Finish();
}

Graph WithDeclaredShapes(Graph graph) {
  TensorTable tensors = MakeTensorTable(graph);
  const Status status = InferGraph(graph, tensors);
  EXPECT_TRUE(status.ok()) << status.message();
  for (size_t id = 0; id < tensors.size(); ++id) graph.tensors[id].shape = tensors[id].shape;
  return graph;
}

}  // namespace baton::test
