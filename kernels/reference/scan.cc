#include "kernels/reference/scan.h"

#include <algorithm>
#include <span>

#include "base/errors.h"
#include "graph/ops/scan.h"
#include "kernels/reference/families.h"
#include "kernels/reference/rounding.h"

namespace baton::reference {
namespace {

// Each has a row for each sequence of the batch.
struct ScanMemory {
  float* gates;
  // GRU only.
  float* reset_hidden;
  float* candidates;
};

ScanMemory TakeScanMemory(const Operands& node, Scratch& scratch) {
  const int64_t state = node.output(1).elements();
  const int64_t extra = node.op() == Op::kScanGru ? state : 0;
  return {scratch.Take<float>(node.input(kScanGates).shape.Product(1, 3)),
          scratch.Take<float>(extra), scratch.Take<float>(extra)};
}

// The state lives in the outputs that return it.
class Scanner {
 public:
  Scanner(const Operands& node, const RecurrentMath& math, const ScanMemory& memory)
      : node_(node),
        options_(node.attributes<ScanAttributes>()),
        math_(math),
        memory_(memory),
        matrices_(MatricesOfScan(node)),
        batch_(node.output().shape[1]),
        cells_(node.output().shape[2]),
        hidden_(node.output(1).as<float>()) {}

  void Run() const {
    Start(kScanHidden, node_.output(1));
    if (node_.op() == Op::kScanLstm) Start(kScanCell, node_.output(2));
    const int64_t steps = node_.output().shape[0];
    for (int64_t i = 0; i < steps; ++i) Advance(options_.reverse ? steps - 1 - i : i);
  }

 private:
  using Row = std::span<float>;
  // In the order of ScanAttributes::curves.
  enum Role { kSwitch, kCandidate, kCellOutput };

  void Start(ScanInput input, const TensorView& state) const {
    if (node_.has_input(input)) {
      std::copy_n(node_.input(input).as<float>(), state.elements(), state.as<float>());
    } else {
      std::ranges::fill(state.values<float>(), 0.0F);
    }
  }

  void Advance(int64_t step) const {
    math_.Multiply(matrices_.gates, hidden_, batch_, memory_.gates);
    if (node_.op() == Op::kScanGru) OpenGruGates(step);
    for (int64_t member = 0; member < batch_; ++member) {
      const Row output = RowOf(node_.output().as<float>(), step * batch_ + member);
      if (node_.has_input(kScanLengths) && step >= node_.input(kScanLengths).index(member)) {
        std::ranges::fill(output, 0.0F);
        continue;
      }
      if (node_.op() == Op::kScanRnn) Rnn(step, member);
      if (node_.op() == Op::kScanGru) Gru(step, member);
      if (node_.op() == Op::kScanLstm) Lstm(step, member);
      std::ranges::copy(RowOf(hidden_, member), output.begin());
    }
  }

  void Rnn(int64_t step, int64_t member) const {
    Open(kCandidate, Gate(member, 0), Inputs(step, member, 0));
    std::ranges::copy(Gate(member, 0), RowOf(hidden_, member).begin());
  }

  // Also leaves the hidden state's share of each candidate, so far without its bias.
  void OpenGruGates(int64_t step) const {
    for (int64_t member = 0; member < batch_; ++member) {
      for (int gate : {0, 1}) Open(kSwitch, Gate(member, gate), Inputs(step, member, gate));
      const Row reset = Gate(member, 1);
      const Row hidden = RowOf(hidden_, member);
      const Row scaled = RowOf(memory_.reset_hidden, member);
      for (int64_t c = 0; c < cells_; ++c) scaled[c] = reset[c] * hidden[c];
    }
    math_.Multiply(matrices_.candidate, options_.resets_product ? hidden_ : memory_.reset_hidden,
                   batch_, memory_.candidates);
  }

  void Gru(int64_t step, int64_t member) const {
    const Row update = Gate(member, 0);
    const Row reset = Gate(member, 1);
    const Row candidate = RowOf(memory_.candidates, member);
    const Row hidden = RowOf(hidden_, member);
    if (node_.has_input(kScanCandidateBias)) {
      const float* bias = node_.input(kScanCandidateBias).as<float>();
      for (int64_t c = 0; c < cells_; ++c) candidate[c] += bias[c];
    }
    if (options_.resets_product) {
      for (int64_t c = 0; c < cells_; ++c) candidate[c] *= reset[c];
    }
    Open(kCandidate, candidate, Inputs(step, member, 2));
    for (int64_t c = 0; c < cells_; ++c) {
      hidden[c] = (1 - update[c]) * candidate[c] + update[c] * hidden[c];
    }
  }

  void Lstm(int64_t step, int64_t member) const {
    const Row cell = RowOf(node_.output(2).as<float>(), member);
    const Row hidden = RowOf(hidden_, member);
    const auto open = [&](Role role, int gate) {
      const Row sums = Gate(member, gate);
      if (role == kSwitch && node_.has_input(kScanPeepholes)) {
        const Row peepholes = RowOf(node_.input(kScanPeepholes).as<float>(), gate);
        for (int64_t c = 0; c < cells_; ++c) sums[c] += peepholes[c] * cell[c];
      }
      Open(role, sums, Inputs(step, member, gate));
      return sums;
    };
    const Row input = open(kSwitch, 0);
    const Row forget = open(kSwitch, 2);
    const Row candidate = open(kCandidate, 3);
    if (options_.coupled) {
      for (int64_t c = 0; c < cells_; ++c) forget[c] = 1 - input[c];
    }
    for (int64_t c = 0; c < cells_; ++c) cell[c] = forget[c] * cell[c] + input[c] * candidate[c];
    const Row output = open(kSwitch, 1);  // Its peepholes see the new cell.
    std::ranges::copy(cell, hidden.begin());
    Bend(kCellOutput, hidden);
    for (int64_t c = 0; c < cells_; ++c) hidden[c] *= output[c];
  }

  // From the hidden state's share of a gate to the gate itself.
  void Open(Role role, Row sums, Row inputs) const {
    const Clamp bounds = {-options_.clip, options_.clip};
    for (int64_t c = 0; c < cells_; ++c) sums[c] = Clamped(sums[c] + inputs[c], bounds);
    Bend(role, sums);
  }

  void Bend(Role role, Row values) const {
    switch (options_.curves[role]) {
      case ScanCurve::kLogistic:
        return math_.Logistic(values);
      case ScanCurve::kTanh:
        return math_.Tanh(values);
      case ScanCurve::kRelu:
        for (float& x : values) x = Clamped(x, kReluBounds);
    }
  }

  Row RowOf(float* rows, int64_t row) const {
    return {rows + row * cells_, rows + (row + 1) * cells_};
  }
  Row Gate(int64_t member, int gate) const {
    return RowOf(memory_.gates + member * matrices_.gates.shape[0], gate);
  }
  Row Inputs(int64_t step, int64_t member, int gate) const {
    const TensorView& inputs = node_.input(kScanGates);
    return RowOf(inputs.as<float>() + (step * batch_ + member) * inputs.shape[2], gate);
  }

  const Operands& node_;
  const ScanAttributes& options_;
  const RecurrentMath& math_;
  ScanMemory memory_;
  ScanMatrices matrices_;
  int64_t batch_;
  int64_t cells_;
  float* hidden_;
};

Status CheckScanLengths(const Operands& node) {
  if (!node.has_input(kScanLengths)) return {};
  const int64_t steps = node.output().shape[0];
  for (int32_t length : node.input(kScanLengths).values<const int32_t>()) {
    if (length >= 0 && length <= steps) continue;
    return InvalidArgument("a sequence has the length ", length, ", but the input has ",
                           Counted(steps, "step"));
  }
  return {};
}

Status Scan(const Operands& node) { return RunScan(node, RecurrentMath()); }

constexpr Kernel kScanKernels[] = {
    {Op::kScanGru, Scan, ScanScratchBytes},
    {Op::kScanLstm, Scan, ScanScratchBytes},
    {Op::kScanRnn, Scan, ScanScratchBytes},
};

}  // namespace

ScanMatrices MatricesOfScan(const Operands& node) {
  const TensorView& weights = node.input(kScanWeights);
  ScanMatrices matrices = {weights, weights};
  matrices.candidate.shape[0] = node.op() == Op::kScanGru ? weights.shape[1] : 0;
  matrices.gates.shape[0] -= matrices.candidate.shape[0];
  if (weights.data != nullptr) matrices.candidate.data += matrices.gates.bytes();
  return matrices;
}

int64_t ScanScratchBytes(const Operands& node) {
  Scratch counter;
  TakeScanMemory(node, counter);
  return counter.bytes();
}

Status RunScan(const Operands& node, const RecurrentMath& math) {
  BATON_RETURN_IF_ERROR(CheckScanLengths(node));
  Scratch scratch = node.scratch();
  Scanner(node, math, TakeScanMemory(node, scratch)).Run();
  return {};
}

std::span<const Kernel> ScanKernels() { return kScanKernels; }

}  // namespace baton::reference
