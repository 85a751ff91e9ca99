// Operators that rescale the elements of each row, along the last axis.

#include "graph/ops/normalization.h"

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "kernels/cpu/encoding.h"
#include "kernels/cpu/lowering.h"
#include "kernels/cpu/tasks.h"

namespace baton::cpu {
namespace {

// Short rows leave most lanes idle. Copies of the vectors side by side let many rows count as one.
std::vector<float> Repeated(const TensorView& vector) {
  constexpr int64_t kWantedLength = 1024;
  const std::span once = vector.values<const float>();
  std::vector<float> copies;
  for (int64_t n = std::max<int64_t>(kWantedLength / vector.elements(), 1); n > 0; --n) {
    copies.insert(copies.end(), once.begin(), once.end());
  }
  return copies;
}

class BatchNormStep final : public Step {
 public:
  BatchNormStep(const Chain& chain, const Context& context)
      : Step(chain.Info(Text("multiply-add ", context.tensors[chain.output].type()))),
        kernel_(KernelFor(context.tensors[chain.input], context.kernels.vector.multiply_add)),
        multipliers_(Repeated(context.operands(*chain.head).input(1))),
        offsets_(Repeated(context.operands(*chain.head).input(2))),
        decoding_(DecodingOf(context.tensors[chain.input])),
        encoding_(EncodingOf(context.tensors[chain.output], chain.activation)) {
    info_.overwritable = {chain.input};
  }

  Status Run(const RunContext& run) override {
    const TensorView& x = run.tensors[info_.principal->inputs.front()];
    const TensorView& y = run.tensors[info_.outputs.front()];
    const int64_t width = std::ssize(multipliers_);
    const int64_t elements = x.elements();
    ParallelRanges(run.threads, CeilDiv(elements, width), width * kElementCost, [&](Range rows) {
      for (int64_t at = rows.begin * width; at < rows.end * width; at += width) {
        const int64_t offset = StorageBytes(x.type(), at);
        kernel_({x.data + offset, decoding_, std::min(width, elements - at), multipliers_.data(),
                 offsets_.data(), y.data + offset, encoding_});
      }
    });
    return {};
  }

 private:
  micro::Kernel<micro::MultiplyAddArgs> kernel_;
  std::vector<float> multipliers_;
  std::vector<float> offsets_;
  micro::Decoding decoding_;
  micro::Encoding encoding_;
};

bool HasKnownVectors(const Operands& node) {
  return node.input(1).is_known() && node.input(2).is_known();
}

class NormalizeStep final : public Step {
 public:
  NormalizeStep(const Chain& chain, const Context& context)
      : Step(chain.Info("normalize float32")), kernel_(context.kernels.vector.normalize) {
    const Operands node = context.operands(*chain.head);
    prototype_.count = node.input(0).shape.back();
    if (node.op() == Op::kLayerNorm) {
      prototype_.centred = node.attributes<LayerNormAttributes>().centred;
      prototype_.weight = 1 / static_cast<float>(prototype_.count);
      prototype_.epsilon = node.attributes<LayerNormAttributes>().epsilon;
    } else {
      prototype_.weight = 1;
      prototype_.least_size = LeastNorm(node);
    }
    info_.overwritable = {chain.input};
  }

  Status Run(const RunContext& run) override {
    const Operands node(*info_.principal, run.tensors);
    const int64_t width = prototype_.count;
    const int64_t row_count = node.output().elements() / width;
    ParallelRanges(run.threads, row_count, width * 2 * kElementCost, [&](Range rows) {
      micro::NormalizeArgs args = prototype_;
      if (node.has_input(1)) args.multipliers = node.input(1).as<float>();
      if (node.has_input(2)) args.offsets = node.input(2).as<float>();
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        args.input = node.input(0).as<float>() + row * width;
        args.output = node.output().as<float>() + row * width;
        kernel_(args);
      }
    });
    return {};
  }

 private:
  micro::Kernel<micro::NormalizeArgs> kernel_;
  micro::NormalizeArgs prototype_ = {};
};

constexpr Op kBatchNormOps[] = {Op::kBatchNorm};
constexpr Op kNormalizeOps[] = {Op::kL2Normalization, Op::kLayerNorm};

}  // namespace

extern constexpr Lowering kBatchNorm = {kBatchNormOps, kRealTypes, HasKnownVectors,
                                        Fuses::kActivation, LowerTo<BatchNormStep>};
extern constexpr Lowering kNormalize = {kNormalizeOps, kFloatType, nullptr, Fuses::kNothing,
                                        LowerTo<NormalizeStep>};

}  // namespace baton::cpu
