// SCAN_RNN, SCAN_GRU and SCAN_LSTM run one direction of a recurrent layer along a sequence. Their
// state comes in and goes out as ordinary tensors, and the layer's input has already been
// multiplied by its weights. All tensors but the lengths are float32.
//
// The outputs are the hidden state of each step, [steps, batch, cells], and then the last hidden
// state and, for an LSTM, the last cell state, each [batch, cells].
#pragma once

#include <array>
#include <limits>

namespace baton {

// The gates lie side by side in ONNX's order. A GRU has (update, reset, candidate), an LSTM (input,
// output, forget, candidate), and an RNN one.
enum ScanInput {
  kScanGates,    // [steps, batch, gates * cells]: the inputs' share of each gate, with its bias.
  kScanWeights,  // [gates * cells, cells], by which the hidden state is multiplied.
  // The rest are optional.
  kScanHidden,  // [batch, cells], to start with. By default it is zeros.
  // int32 [batch]. Past its length a sequence keeps its state, and gives zeros.
  kScanLengths,
  // GRU only: [cells], added to the hidden state's share of the candidate.
  kScanCandidateBias,
  // LSTM only: [batch, cells] to start with, and [3 * cells] for the input, output and forget
  // gates.
  kScanCell = kScanCandidateBias,
  kScanPeepholes,
};

enum class ScanCurve { kLogistic, kTanh, kRelu };

struct ScanAttributes {
  // From the end of each sequence to its start. The outputs stay in the order of the inputs.
  bool reverse = false;
  // For the gates that open and close, for the candidate (an RNN's one gate), and for an LSTM's
  // cell on its way out.
  std::array<ScanCurve, 3> curves = {ScanCurve::kLogistic, ScanCurve::kTanh, ScanCurve::kTanh};
  // The largest magnitude of a gate before its curve.
  float clip = std::numeric_limits<float>::infinity();
  // GRU only: the reset gate scales the hidden state's share of the candidate, bias and all, as in
  // PyTorch. Otherwise it scales the hidden state before that meets its weights.
  bool resets_product = false;
  // LSTM only: it forgets as much as it lets in.
  bool coupled = false;
};

}  // namespace baton
