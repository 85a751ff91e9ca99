#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "graph/attributes.h"
#include "graph/operands.h"

namespace baton {

// A recurrent operator's activation: a curve, and then bounds.
struct CellActivation {
  enum class Curve { kLinear, kTanh, kSignBit };

  Curve curve = Curve::kLinear;
  Clamp bounds = {};

  friend bool operator==(const CellActivation&, const CellActivation&) = default;
};

inline constexpr CellActivation kTanhActivation = {CellActivation::Curve::kTanh};

// An LSTM's gates, in the order of its operands. An RNN has only the cell gate.
enum GateIndex { kInputGate, kForgetGate, kCellGate, kOutputGate, kGateCount };

// The encodings of the two products inside a gate, where each is rounded to int8 before their sum.
struct ByteProducts {
  struct Encoding {
    float scale = 0;
    int32_t zero_point = 0;
  };

  Encoding input = {};
  Encoding recurrent = {};
};

// The RNNs and the LSTMs.
struct RecurrentAttributes {
  CellActivation activation = {};
  // Largest magnitudes. Unless positive, there is no limit.
  float cell_clip = 0;
  float projection_clip = 0;
  // Sequences are [time, batch, features], and otherwise [batch, time, features].
  bool time_major = false;
  // The two directions share one output, side by side along the last axis.
  bool merge_outputs = false;
  // What multiplies integer weights in a float node is rounded to a range that need not be centred.
  bool asymmetric_inputs = false;
  // LSTM only: (input, hidden, weights, bias, cell) -> (hidden, cell, [input, hidden], gates).
  bool basic = false;

  // Integer LSTMs only: the scale of each gate before its layer normalization, and the encoding of
  // the hidden state before its projection.
  std::array<float, kGateCount> gate_scales = {};
  float hidden_scale = 0;
  int32_t hidden_zero_point = 0;
  // Only in TFLite's "8x8_8" LSTM. Its hidden state has 16 bits before the projection, and not 8.
  std::optional<std::array<ByteProducts, kGateCount>> byte_products = {};
};

struct SvdfAttributes {
  int rank = 1;  // The filters that are summed into one output.
  CellActivation activation = {};
  bool asymmetric_inputs = false;
};

// One direction of an RNN or a full LSTM. An operand that it lacks is null.
struct RecurrentLayer {
  struct Gate {
    const TensorView* input_weights = nullptr;
    const TensorView* auxiliary_weights = nullptr;
    const TensorView* recurrent_weights = nullptr;  // A vector is the diagonal of a matrix.
    const TensorView* peephole = nullptr;
    const TensorView* bias = nullptr;
    const TensorView* norm = nullptr;  // The factors of a layer normalization, before the bias.

    bool exists() const { return input_weights != nullptr; }
  };

  const TensorView* input = nullptr;
  const TensorView* auxiliary = nullptr;
  // Without an input gate, an LSTM lets in as much as it forgets.
  std::array<Gate, kGateCount> gates = {};
  const TensorView* projection = nullptr;
  const TensorView* projection_bias = nullptr;
  const TensorView* hidden = nullptr;
  const TensorView* cell = nullptr;

  int64_t cells() const { return gates[kCellGate].input_weights->shape[0]; }
  int64_t outputs() const { return projection != nullptr ? projection->shape[0] : cells(); }
};

int CountDirections(Op op);

// Direction 1 runs backward.
RecurrentLayer LayerOf(const Operands& node, int direction);

// Where the steps of a valid node lie among the rows of its inputs and outputs.
struct SequenceLayout {
  int64_t steps;
  int64_t batch;
  bool time_major;

  int64_t Row(int64_t step, int64_t member) const {
    return time_major ? step * batch + member : member * steps + step;
  }
};

SequenceLayout LayoutOfSequence(const Operands& node);

}  // namespace baton
