// Sums, means and extremes over adjacent axes, and the index of each row's largest element.

#include "graph/ops/reduction.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.h"
#include "kernels/cpu/encoding.h"
#include "kernels/cpu/lowering.h"
#include "kernels/cpu/tasks.h"
#include "kernels/reference/elements.h"
#include "kernels/reference/folds.h"

namespace baton::cpu {
namespace {

namespace fold = reference::fold;

// Adjacent axes become the rows of some matrices, each of which gives one row of the output.
struct Matrices {
  int64_t count;
  int64_t rows;
  int64_t columns;
};

std::optional<Matrices> AsMatrices(const Operands& node) {
  const std::bitset reduced = *ReducedAxes(node);
  const Shape& shape = node.input(0).shape;
  Matrices matrices = {1, 1, 1};
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    if (reduced[axis] && matrices.columns > 1) return std::nullopt;
    (reduced[axis]       ? matrices.rows
     : matrices.rows > 1 ? matrices.columns
                         : matrices.count) *= shape[axis];
  }
  if (matrices.rows == 1) std::swap(matrices.count, matrices.columns);
  return matrices;
}

// Rows are folded in blocks, and then the blocks' totals are. The blocks depend on the shape alone,
// so threads do not change the result, and are short enough for floats to sum bytes exactly.
class ReduceStep final : public Step {
 public:
  ReduceStep(const Chain& chain, const Context& context)
      : Step(chain.Info(Text("reduce ", context.tensors[chain.output].type()))),
        size_(*AsMatrices(context.operands(*chain.head))),
        block_rows_(SumsInOrder(context.operands(*chain.head))
                        ? std::max<int64_t>(size_.rows, 1)
                        : std::clamp<int64_t>(kBlockElements / size_.columns, 64, 4096)),
        blocks_(CeilDiv(size_.rows, block_rows_)),
        encode_(context.kernels.vector.convert_floats.bytes) {
    const Operands node = context.operands(*chain.head);
    const micro::VectorKernels& kernels = context.kernels.vector;
    const micro::Kernels<micro::ReduceArgs>* fold_rows = &kernels.sum;
    if (node.op() == Op::kReduceMax) {
      fold_rows = &kernels.reduce_max;
      combine_ = fold::Max::Add<double>;
    } else if (node.op() == Op::kReduceMin) {
      fold_rows = &kernels.reduce_min;
      combine_ = fold::Min::Add<double>;
    }
    kernel_ = KernelFor(node.input(0), *fold_rows);
    multiplier_ = reference::MeanMultiplier(node.input(0), node.op() == Op::kMean ? size_.rows : 1,
                                            node.output());
    encoding_ = EncodingOf(node.output());
    encoding_.inverse_scale = 1;
    if (blocks_ > 1 || !IsFloat(node.output())) {
      info_.scratch_bytes = blocks_ * node.output().elements() * int64_t{sizeof(float)};
    }
  }

  Status Run(const RunContext& run) override {
    const Operands node(*info_.principal, run.tensors);
    const TensorView& y = node.output();
    if (info_.scratch_bytes == 0) {
      FoldBlocks(run.threads, node.input(0), y.as<float>());
      return {};
    }
    auto* totals = reinterpret_cast<float*>(run.scratch);
    FoldBlocks(run.threads, node.input(0), totals);
    ParallelRanges(run.threads, y.elements(), blocks_ * kElementCost, [&](Range range) {
      if (blocks_ > 1) CombineBlocks(totals, range, IsFloat(y) ? y.as<float>() : totals);
      if (IsFloat(y)) return;
      encode_({totals + range.begin, {}, range.size(), y.as<uint8_t>() + range.begin, encoding_});
    });
    return {};
  }

 private:
  static constexpr int64_t kBlockElements = 1 << 13;
  // A multiple of any kernel's tile.
  static constexpr int64_t kStripColumns = 512;

  // `totals` has an output's worth for each block.
  void FoldBlocks(ThreadPool& threads, const TensorView& x, float* totals) const {
    const int64_t strips = CeilDiv(size_.columns, kStripColumns);
    const int64_t pieces = blocks_ * strips * size_.count;
    const int64_t matrix = size_.rows * size_.columns;
    const int64_t cost = x.elements() / pieces * kTapCost + kElementCost;
    ParallelRanges(threads, pieces, cost, [&](Range range) {
      for (int64_t piece = range.begin; piece < range.end;) {
        const int64_t first = piece % size_.count;
        const int64_t groups = std::min(size_.count - first, range.end - piece);
        const int64_t column = piece / size_.count % strips * kStripColumns;
        const int64_t block = piece / size_.count / strips;
        const int64_t start = first * matrix + block * block_rows_ * size_.columns + column;
        kernel_({.input = x.data + start * ElementBytes(x.type()),
                 .decoding = DecodingOf(x),
                 .groups = groups,
                 .group_stride = matrix,
                 .rows = std::min(block_rows_, size_.rows - block * block_rows_),
                 .row_stride = size_.columns,
                 .columns = std::min(kStripColumns, size_.columns - column),
                 .scale = blocks_ == 1 ? multiplier_ : 1,
                 .output = totals + (block * size_.count + first) * size_.columns + column});
        piece += groups;
      }
    });
  }

  void CombineBlocks(const float* totals, Range range, float* output) const {
    const int64_t stride = size_.count * size_.columns;
    for (int64_t i = range.begin; i < range.end; ++i) {
      double total = totals[i];
      for (int64_t block = 1; block < blocks_; ++block) {
        total = combine_(total, totals[block * stride + i]);
      }
      output[i] = static_cast<float>(total) * multiplier_;
    }
  }

  Matrices size_;
  int64_t block_rows_;
  int64_t blocks_;
  micro::Kernel<micro::ReduceArgs> kernel_;
  double (*combine_)(double total, double x) = fold::Sum::Add<double>;
  float multiplier_;
  micro::Kernel<micro::UnaryArgs> encode_;
  micro::Encoding encoding_;
};

bool TakesReduce(const Operands& node) {
  return node.input(1).is_known() && AsMatrices(node).has_value();
}

class ArgMaxStep final : public Step {
 public:
  ArgMaxStep(const Chain& chain, const Context& context)
      : Step(chain.Info(Text("arg max ", context.tensors[chain.input].type()))),
        kernel_(IsFloat(context.tensors[chain.input]) ? context.kernels.vector.arg_max_floats
                                                      : context.kernels.vector.arg_max_bytes) {}

  Status Run(const RunContext& run) override {
    const Operands node(*info_.principal, run.tensors);
    const TensorView& x = node.input(0);
    const int64_t width = x.shape.back();
    const int64_t row_bytes = width * ElementBytes(x.type());
    const micro::Decoding decoding = DecodingOf(x);
    ParallelRanges(run.threads, node.output().elements(), width * kElementCost, [&](Range rows) {
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        reference::StoreInteger(node.output(), row,
                                kernel_({x.data + row * row_bytes, decoding, width}));
      }
    });
    return {};
  }

 private:
  int64_t (*kernel_)(const micro::ArgMaxArgs& args);
};

bool TakesArgMax(const Operands& node) {
  const TensorView& x = node.input(0);
  return node.input(1).is_known() && *NamedAxis(node) == x.rank() - 1 &&
         x.shape.back() <= micro::ArgMaxArgs::kMaxCount;
}

constexpr Op kReduceOps[] = {Op::kMean, Op::kReduceMax, Op::kReduceMin, Op::kSum};
constexpr Op kArgMaxOps[] = {Op::kArgMax};

}  // namespace

extern constexpr Lowering kReduce = {kReduceOps, kKernelTypes, TakesReduce, Fuses::kNothing,
                                     LowerTo<ReduceStep>};
extern constexpr Lowering kArgMax = {kArgMaxOps, kKernelTypes, TakesArgMax, Fuses::kNothing,
                                     LowerTo<ArgMaxStep>};

}  // namespace baton::cpu
