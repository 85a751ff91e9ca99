// RNNs, GRUs and LSTMs: the reference's cells, with their products on the GEMM and vectorized
// gates.

#include "graph/ops/recurrent.h"

#include <algorithm>
#include <cstdlib>
#include <utility>
#include <vector>

#include "base/errors.h"
#include "kernels/cpu/encoding.h"
#include "kernels/cpu/gemm_packing.h"
#include "kernels/cpu/lowering.h"
#include "kernels/cpu/tasks.h"
#include "kernels/reference/recurrent_cell.h"
#include "kernels/reference/scan.h"

namespace baton::cpu {
namespace {

constexpr micro::Encoding kUnbounded = {1, {Clamp().min, Clamp().max}, 0};

struct PackedMatrix {
  // A GRU's weights are two matrices of one tensor.
  const TensorInfo* source;
  const std::byte* first_row;
  const micro::GemmKernel* kernel;
  const float* panels;
};

// Whether a float holds every partial sum of these integer weights and inputs of up to 255 steps.
bool FloatSumsAreExact(const TensorView& weights) {
  const std::span all = weights.values<const int8_t>();
  const int64_t depth = weights.shape[1];
  for (int64_t row = 0; row < weights.elements(); row += depth) {
    int64_t magnitude = 0;
    for (int8_t weight : all.subspan(row, depth)) magnitude += std::abs(weight);
    if (magnitude * 255 > 1 << 24) return false;
  }
  return true;
}

// A step often has one row, and then only the kernel's width hides the latency of its sums.
const micro::GemmKernel& WidestKernel(const micro::GemmFamily& family) {
  return *std::ranges::max_element(family.kernels, {}, &micro::GemmKernel::vectors);
}

// The cell needs the sums themselves, which only the float GEMM gives. So integer weights are
// packed as floats too.
Result<PackedMatrix> PackAsFloats(const TensorView& weights, const Context& context) {
  const micro::GemmFamily& family = context.kernels.float_gemm;
  const int64_t depth = weights.shape[1];
  const micro::GemmKernel& kernel = WidestKernel(family);
  // Without their scales, the elements stand for themselves.
  const TensorInfo unscaled = {.type = IsFloat(weights) ? DataType::kFloat32 : DataType::kInt8};
  TensorView stored = weights;
  stored.info = &unscaled;
  const FilterLayout layout = {.groups = 1,
                               .group_outputs = weights.shape[0],
                               .taps = 1,
                               .depth = depth,
                               .channel_stride = depth,
                               .tap_stride = depth};
  BATON_ASSIGN_OR_RETURN(const PackedFilter packed,
                         PackFilter(stored, layout, 1, family, kernel, context.weights));
  return PackedMatrix{weights.info, weights.data, &kernel,
                      reinterpret_cast<const float*>(packed.panels)};
}

class VectorMath final : public reference::RecurrentMath {
 public:
  VectorMath(const micro::KernelSet& kernels, std::span<const PackedMatrix> matrices,
             const float* zeros, ThreadPool& threads)
      : kernels_(kernels), matrices_(matrices), zeros_(zeros), threads_(threads) {}

  void Multiply(const TensorView& weights, const float* x, int64_t rows,
                float* sums) const override {
    const auto matrix = std::ranges::find_if(matrices_, [&](const PackedMatrix& packed) {
      return packed.source == weights.info && packed.first_row == weights.data;
    });
    if (matrix == matrices_.end()) return RecurrentMath::Multiply(weights, x, rows, sums);
    const int64_t channels = weights.shape[0];
    const int64_t depth = weights.shape[1];
    const int64_t panel = int64_t{matrix->kernel->vectors} * kernels_.float_gemm.lanes;
    ParallelRanges(threads_, CeilDiv(channels, panel), rows * depth * panel, [&](Range panels) {
      const int64_t segment = 0;
      micro::GemmArgs args = {};
      args.input = x;
      args.pixels = args.width = rows;
      args.pixel_step = args.depth = depth;
      args.segments = &segment;
      args.segment_count = 1;
      args.bias = zeros_;
      args.epilogue.output_stride = channels;
      args.epilogue.encoding = kUnbounded;
      // Every row passes over a panel while it is in cache.
      for (int64_t first = panels.begin * panel; first < panels.end * panel; first += panel) {
        args.weights = matrix->panels + first * depth;
        args.channels = std::min(panel, channels - first);
        args.epilogue.output = sums + first;
        matrix->kernel->run(args);
      }
    });
  }

  void Logistic(std::span<float> values) const override { Apply(kernels_.vector.logistic, values); }
  void Tanh(std::span<float> values) const override { Apply(kernels_.vector.tanh, values); }

 private:
  static void Apply(micro::Kernel<micro::UnaryArgs> kernel, std::span<float> values) {
    kernel({.input = values.data(),
            .decoding = {},
            .count = std::ssize(values),
            .output = values.data(),
            .encoding = kUnbounded});
  }

  const micro::KernelSet& kernels_;
  std::span<const PackedMatrix> matrices_;
  const float* zeros_;
  ThreadPool& threads_;
};

// A reference kernel that lets its arithmetic be replaced.
struct Cell {
  Status (*run)(const Operands& node, const reference::RecurrentMath& math);
  int64_t (*scratch_bytes)(const Operands& node);
};

class RecurrentStep final : public Step {
 public:
  RecurrentStep(const Chain& chain, const Context& context, Cell cell,
                std::vector<PackedMatrix> matrices)
      : Step(chain.Info("recurrent gemm")),
        cell_(cell),
        kernels_(context.kernels),
        matrices_(std::move(matrices)),
        zeros_(WidestKernel(kernels_.float_gemm).vectors * kernels_.float_gemm.lanes) {
    info_.scratch_bytes = cell.scratch_bytes(context.operands(*chain.head));
  }

  Status Run(const RunContext& run) override {
    return cell_.run({*info_.principal, run.tensors, run.scratch},
                     VectorMath(kernels_, matrices_, zeros_.data(), run.threads));
  }

 private:
  Cell cell_;
  const micro::KernelSet& kernels_;
  std::vector<PackedMatrix> matrices_;
  std::vector<float> zeros_;  // The GEMM's bias, for one panel.
};

// A matrix that cannot be packed is multiplied as the reference does it.
Result<std::unique_ptr<Step>> LowerCell(const Chain& chain, const Context& context,
                                        const std::vector<const TensorView*>& operands, Cell cell) {
  const bool is_float = IsFloat(context.tensors[chain.input]);
  std::vector<PackedMatrix> matrices;
  for (const TensorView* weights : operands) {
    if (weights == nullptr || weights->rank() != 2 || weights->elements() == 0 ||
        !weights->is_constant() || (!is_float && !FloatSumsAreExact(*weights))) {
      continue;
    }
    BATON_ASSIGN_OR_RETURN(matrices.emplace_back(), PackAsFloats(*weights, context));
  }
  return std::make_unique<RecurrentStep>(chain, context, cell, std::move(matrices));
}

Status RunCell(const Operands& node, const reference::RecurrentMath& math) {
  reference::RunRecurrence(node, math);
  return {};
}

Result<std::unique_ptr<Step>> LowerRecurrent(const Chain& chain, const Context& context) {
  const Operands node = context.operands(*chain.head);
  std::vector<const TensorView*> operands;
  for (int direction = 0; direction < CountDirections(node.op()); ++direction) {
    const RecurrentLayer layer = LayerOf(node, direction);
    // Beside 8-bit gates, the projection's input has 16 bits, too many for exact sums in floats.
    if (!node.attributes<RecurrentAttributes>().byte_products) operands.push_back(layer.projection);
    for (const RecurrentLayer::Gate& gate : layer.gates) {
      if (!gate.exists()) continue;
      operands.insert(operands.end(),
                      {gate.input_weights, gate.auxiliary_weights, gate.recurrent_weights});
    }
  }
  return LowerCell(chain, context, operands, {RunCell, reference::RecurrenceScratchBytes});
}

Result<std::unique_ptr<Step>> LowerScan(const Chain& chain, const Context& context) {
  const auto [gates, candidate] = reference::MatricesOfScan(context.operands(*chain.head));
  return LowerCell(chain, context, {&gates, &candidate},
                   {reference::RunScan, reference::ScanScratchBytes});
}

bool TakesRecurrent(const Operands& node) { return !node.attributes<RecurrentAttributes>().basic; }

constexpr Op kRecurrentOps[] = {
    Op::kBidirectionalSequenceLstm,  Op::kBidirectionalSequenceRnn, Op::kLstm, Op::kRnn,
    Op::kUnidirectionalSequenceLstm, Op::kUnidirectionalSequenceRnn};
constexpr Op kScanOps[] = {Op::kScanGru, Op::kScanLstm, Op::kScanRnn};

}  // namespace

extern constexpr Lowering kRecurrent = {kRecurrentOps,
                                        {DataType::kFloat32, DataType::kInt8},
                                        TakesRecurrent,
                                        Fuses::kNothing,
                                        LowerRecurrent};
extern constexpr Lowering kScan = {kScanOps, kFloatType, nullptr, Fuses::kNothing, LowerScan};

}  // namespace baton::cpu
