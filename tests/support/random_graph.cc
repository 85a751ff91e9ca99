#include "tests/support/random_graph.h"

#include <algorithm>

#include "graph/ops/elementwise.h"
#include "graph/ops/reshape.h"

namespace baton::test {
namespace {

// Adds operators to a list of images, most often to the newest.
class Grower {
 public:
  explicit Grower(Sketch& sketch)
      : s_(sketch), random_(sketch.random()), images_({s_.Image(random_.Int(1, 12))}) {}

  void Grow() {
    const TensorId x = random_.OneIn(4) ? AnyImage() : images_.back();
    std::erase(unread_, x);
    images_.push_back(AnyOperator(x));
    unread_.push_back(images_.back());
  }

  std::vector<TensorId> Outputs() {
    std::vector<TensorId> outputs = unread_;
    const TensorId extra = AnyImage();
    if (random_.OneIn(3) && std::ranges::count(outputs, extra) == 0) outputs.push_back(extra);
    return outputs;
  }

 private:
  TensorId AnyImage() { return images_[random_.Int(0, std::ssize(images_) - 1)]; }

  // Mostly the oldest image of this shape, which may be `x` itself.
  TensorId PartnerOf(TensorId x) {
    const Shape shape = s_.shape(x);
    if (random_.OneIn(5)) return s_.Constant({shape.back()});
    const TensorId partner =
        *std::ranges::find_if(images_, [&](TensorId id) { return s_.shape(id) == shape; });
    std::erase(unread_, partner);
    return partner;
  }

  TensorId AnyOperator(TensorId x) {
    const Shape shape = s_.shape(x);
    const Op op = random_.OneIn(2)
                      ? random_.Pick({Op::kConv2D, Op::kDepthwiseConv2D, Op::kAdd, Op::kPad})
                      : random_.Pick({Op::kAdd, Op::kSub, Op::kPrelu, Op::kRelu, Op::kRelu6,
                                      Op::kReshape, Op::kLogistic, Op::kMaxPool2D,
                                      Op::kAveragePool2D, Op::kResizeBilinear, Op::kConcatenation});
    switch (op) {
      case Op::kConv2D:
      case Op::kDepthwiseConv2D:
        if (random_.OneIn(3)) return s_.AnyConvolution(op, x, {shape.back()}, s_.AnyActivation());
        return s_.Weighted(op, x, {shape.back(), random_.Pick<Size2D>({{1, 1}, {3, 3}})},
                           {.padding = Padding::kSame, .activation = s_.AnyActivation()});
      case Op::kAdd:
      case Op::kSub: {
        std::vector<TensorId> inputs = {x, PartnerOf(x)};
        if (random_.OneIn(2)) std::ranges::reverse(inputs);
        return s_.Add(op, inputs, ArithmeticAttributes{s_.AnyActivation()});
      }
      case Op::kPrelu:
        return s_.Add(op, {x, s_.Constant({shape.back()})});
      case Op::kPad:
        if (random_.OneIn(4)) return s_.Pad(x, {0, 0, 0, 0, 0, 0, 0, 2});
        return s_.Pad(x, {0, 0, random_.Int(0, 1), 1, random_.Int(0, 1), 1, 0, 0});
      case Op::kReshape: {
        Shape turned = shape;
        if (random_.OneIn(2)) std::swap(turned[1], turned[2]);
        return s_.builder().Add(op, {x}, ReshapeAttributes{turned});
      }
      case Op::kMaxPool2D:
      case Op::kAveragePool2D:
        return s_.AnyPool(op, x);
      case Op::kResizeBilinear:
        return s_.AnyResize(x);
      case Op::kConcatenation:
        return s_.builder().Add(op, {x, x}, AxisAttributes{random_.Int(1, 3)});
      default:
        return random_.OneIn(3) ? s_.Add(op, {x}) : s_.builder().Add(op, {x});
    }
  }

  Sketch& s_;
  Random& random_;
  std::vector<TensorId> images_;
  std::vector<TensorId> unread_;
};

}  // namespace

std::vector<TensorId> GrowRandomGraph(Sketch& sketch, int nodes) {
  Grower grower(sketch);
  for (int left = nodes; left > 0; --left) grower.Grow();
  return grower.Outputs();
}

}  // namespace baton::test
