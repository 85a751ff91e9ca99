#include "kernels/reference/recurrent_cell.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "kernels/reference/rounding.h"

namespace baton::reference {
namespace {

// A long sequence goes through its input weights in blocks of about this many rows, so that the
// gates are still in cache when their step comes.
constexpr int64_t kBlockRows = 96;

// An integer LSTM holds its gates as int16, with 12 bits of fraction.
constexpr float kGateScale = 0x1p-12F;

struct CellMemory {
  CellMemory(const RecurrentLayer& layer, const SequenceLayout& sequence, Scratch& scratch)
      : block_steps(
            std::min(CeilDiv(kBlockRows, std::max<int64_t>(sequence.batch, 1)), sequence.steps)) {
    const int64_t rows = block_steps * sequence.batch;
    const int64_t state = std::max(layer.cells(), layer.outputs());
    const int64_t auxiliary = layer.auxiliary != nullptr ? layer.auxiliary->shape.back() : 0;
    x = scratch.Take<float>(rows * std::max({state, auxiliary, layer.input->shape.back()}));
    x_scales = scratch.Take<float>(rows);
    sums = scratch.Take<float>(rows * state);
    projected = scratch.Take<float>(sequence.batch * layer.outputs());
    for (int g = 0; g < kGateCount; ++g) {
      gates[g] = layer.gates[g].exists() ? scratch.Take<float>(rows * layer.cells()) : nullptr;
    }
  }

  int64_t block_steps;
  float* x;  // The rows that are about to be multiplied by weights, in steps of `x_scales`.
  float* x_scales;
  float* sums;
  float* projected;
  std::array<float*, kGateCount> gates = {};  // Each [step][batch][cell].
};

// One direction of a node whose inputs and outputs are T. If that is int8, it rounds and saturates
// wherever TFLite stores an integer, because a trained model comes to rely on the saturation.
template <typename T>
class Cell {
 public:
  Cell(const Operands& node, const RecurrentLayer& layer, const RecurrentMath& math,
       Scratch scratch)
      : options_(node.attributes<RecurrentAttributes>()),
        layer_(layer),
        math_(math),
        sequence_(LayoutOfSequence(node)),
        memory_(layer, sequence_, scratch),
        form_(RowFormOf(*layer.input, *layer.gates[kCellGate].input_weights,
                        options_.asymmetric_inputs)),
        cells_(layer.cells()),
        count_(sequence_.batch * cells_) {}

  // Each step's hidden state goes to a row of `output`, from `column` on.
  void Run(bool backward, const TensorView& output, int64_t column) const {
    const int64_t width = layer_.outputs();
    for (int64_t first = 0; first < sequence_.steps; first += memory_.block_steps) {
      const int64_t steps = std::min(memory_.block_steps, sequence_.steps - first);
      const auto row_of = [&](int64_t step, int64_t member) {
        return sequence_.Row(backward ? sequence_.steps - 1 - first - step : first + step, member);
      };
      StartGates(steps, row_of);
      for (int64_t step = 0; step < steps; ++step) {
        Advance(step);
        for (int64_t b = 0; b < sequence_.batch; ++b) {
          std::copy_n(layer_.hidden->as<T>() + b * width, width,
                      output.as<T>() + row_of(step, b) * output.shape.back() + column);
        }
      }
    }
  }

 private:
  using Gate = RecurrentLayer::Gate;
  using ByteEncoding = ByteProducts::Encoding;
  static constexpr bool kInteger = std::is_integral_v<T>;
  using CellElement = std::conditional_t<kInteger, int16_t, float>;
  using Bias = std::conditional_t<kInteger, int32_t, float>;

  static float Bounded(float x, Clamp bounds) {
    // In this order, they turn a NaN into the least value.
    return kInteger ? std::min(bounds.max, std::max(bounds.min, x)) : Clamped(x, bounds);
  }
  // Exact below 2^22, beyond which all saturates. Unlike std::rint, it vectorizes anywhere.
  static float Round(float x) { return kInteger ? x + 0x1.8p23F - 0x1.8p23F : x; }
  static float Add(float sum, float term) {
    return kInteger ? Bounded(sum + Round(term), {INT16_MIN, INT16_MAX}) : sum + term;
  }

  // What a state may hold, as it is stored.
  template <typename Element>
  static Clamp Limits(float clip, const TensorView& state) {
    if constexpr (kInteger) {
      constexpr float kMax = std::numeric_limits<Element>::max();
      const float steps = std::min(std::trunc(clip / state.quantization().scale()), kMax);
      return steps > 0 ? Clamp{-steps, steps} : Clamp{-kMax - 1, kMax};
    } else {
      return clip > 0 ? Clamp{-clip, clip} : Clamp();
    }
  }

  // What the sum inside a gate counts.
  float GateScale(int g) const {
    if (!kInteger) return 1;
    return layer_.gates[g].norm != nullptr ? options_.gate_scales[g] : kGateScale;
  }

  void Load(const TensorView& tensor, int64_t width, int64_t from, int64_t row) const {
    memory_.x_scales[row] =
        LoadRow(tensor, from * width, form_, std::span(memory_.x + row * width, width));
  }

  // Null unless a gate rounds its products to bytes.
  const ByteEncoding* ByteOf(int g, ByteEncoding ByteProducts::* product) const {
    return kInteger && options_.byte_products ? &((*options_.byte_products)[g].*product) : nullptr;
  }

  // The steps from its zero point that a byte can hold.
  static Clamp ByteRange(int32_t zero_point) {
    return {static_cast<float>(INT8_MIN - zero_point), static_cast<float>(INT8_MAX - zero_point)};
  }

  // to += (x * weights + bias) / scale, by way of `byte` if there is one.
  void AddProduct(const TensorView& weights, const TensorView* bias, int64_t rows, float scale,
                  float* to, const ByteEncoding* byte = nullptr) const {
    math_.Multiply(weights, memory_.x, rows, memory_.sums);
    const int64_t width = weights.shape[0];
    for (int64_t row = 0; row < rows; ++row, to += width) {
      const std::span sums(memory_.sums + row * width, width);
      if (bias != nullptr) {
        // An integer bias has the scale of the products.
        float* biased = kInteger ? sums.data() : to;
        const Bias* terms = bias->as<Bias>();
        for (int64_t c = 0; c < width; ++c) biased[c] += static_cast<float>(terms[c]);
      }
      float unit = memory_.x_scales[row] * ShareScale(weights, sums);
      if (byte != nullptr) {
        const Clamp range = ByteRange(byte->zero_point);
        for (float& sum : sums) sum = Bounded(Round(sum * (unit / byte->scale)), range);
        unit = byte->scale;
      }
      const float multiplier = unit / scale;
      for (int64_t c = 0; c < width; ++c) to[c] = Add(to[c], sums[c] * multiplier);
    }
  }

  // to += state * weights / scale, for each cell by itself.
  void AddDiagonal(const TensorView& weights, const TensorView& state, float scale,
                   float* to) const {
    const float multiplier = state.quantization().scale() * weights.quantization().scale() / scale;
    const CellElement* x = state.as<CellElement>();
    WithStoredWeights(weights, [&](const auto* w) {
      for (int64_t row = 0; row < count_; row += cells_) {
        for (int64_t c = 0; c < cells_; ++c) {
          to[row + c] = Add(to[row + c], static_cast<float>(x[row + c] * w[c]) * multiplier);
        }
      }
    });
  }

  // Sets the gates of a block of steps to what the inputs and biases contribute.
  void StartGates(int64_t steps, const auto& row_of) const {
    const int64_t rows = steps * sequence_.batch;
    const auto load = [&](const TensorView& input) {
      for (int64_t row = 0; row < rows; ++row) {
        Load(input, input.shape.back(), row_of(row / sequence_.batch, row % sequence_.batch), row);
      }
    };
    load(*layer_.input);
    ForEachGate([&](int g, const Gate& gate) {
      std::fill_n(memory_.gates[g], rows * cells_, 0.0F);
      const TensorView* bias = gate.norm == nullptr ? gate.bias : nullptr;
      AddProduct(*gate.input_weights, bias, rows, GateScale(g), memory_.gates[g],
                 ByteOf(g, &ByteProducts::input));
    });
    if (layer_.auxiliary == nullptr) return;
    load(*layer_.auxiliary);
    ForEachGate([&](int g, const Gate& gate) {
      AddProduct(*gate.auxiliary_weights, nullptr, rows, GateScale(g), memory_.gates[g]);
    });
  }

  void ForEachGate(const auto& visit) const {
    for (int g = 0; g < kGateCount; ++g) {
      if (layer_.gates[g].exists()) visit(g, layer_.gates[g]);
    }
  }

  // Moves the state on by one of the block's steps.
  void Advance(int64_t step) const {
    for (int64_t b = 0; b < sequence_.batch; ++b) Load(*layer_.hidden, layer_.outputs(), b, b);
    std::array<float*, kGateCount> gates = {};
    ForEachGate([&](int g, const Gate& gate) {
      gates[g] = memory_.gates[g] + step * count_;
      if (gate.recurrent_weights->rank() == 1) {
        AddDiagonal(*gate.recurrent_weights, *layer_.hidden, GateScale(g), gates[g]);
      } else {
        AddProduct(*gate.recurrent_weights, nullptr, sequence_.batch, GateScale(g), gates[g],
                   ByteOf(g, &ByteProducts::recurrent));
      }
      if (g != kOutputGate) FinishGate(g, gates[g]);
    });
    if (layer_.cell == nullptr) return StoreHidden(gates[kCellGate], 0, {});

    UpdateCell(gates[kInputGate], gates[kForgetGate], gates[kCellGate]);
    // Its peephole sees the new cell state.
    FinishGate(kOutputGate, gates[kOutputGate]);
    Emit(gates[kOutputGate]);
  }

  // From a gate's weighted inputs to its real value.
  void FinishGate(int g, float* sums) const {
    const Gate& gate = layer_.gates[g];
    if (gate.peephole != nullptr) AddDiagonal(*gate.peephole, *layer_.cell, GateScale(g), sums);
    for (int64_t row = 0; gate.norm != nullptr && row < count_; row += cells_) {
      Normalize(gate, std::span(sums + row, cells_));
    }
    const std::span values(sums, count_);
    if constexpr (kInteger) {
      for (float& value : values) value *= kGateScale;
    }
    if (g == kCellGate) return Activate(values);
    kInteger ? TabulatedLogistic(values) : math_.Logistic(values);
  }

  void Activate(std::span<float> values) const {
    kInteger ? TabulatedTanh(values) : math_.Activate(options_.activation, values);
  }

  void Normalize(const Gate& gate, std::span<float> row) const {
    const auto size = static_cast<double>(row.size());
    double sum = 0;
    for (float x : row) sum += x;
    const double mean = sum / size;
    double squares = 0;
    for (float x : row) squares += (x - mean) * (x - mean);
    const double scale = gate.norm->quantization().scale();
    const double factor = scale / std::sqrt(squares / size + 1e-8);
    // The normalized values of an integer LSTM, and so its bias, have 10 bits of fraction.
    const double bias_scale = kInteger ? scale * 0x1p-10 : 1;
    const Bias* bias = gate.bias->as<Bias>();
    WithStoredWeights(*gate.norm, [&](const auto* w) {
      for (size_t c = 0; c < row.size(); ++c) {
        const auto real =
            static_cast<float>((row[c] - mean) * factor * w[c] + bias[c] * bias_scale);
        row[c] = kInteger ? Add(0, real / kGateScale) : real;
      }
    });
  }

  void UpdateCell(const float* input, const float* forget, const float* candidate) const {
    auto* cell = layer_.cell->as<CellElement>();
    const float inverse_scale = 1 / layer_.cell->quantization().scale();
    const Clamp limits = Limits<CellElement>(options_.cell_clip, *layer_.cell);
    for (int64_t i = 0; i < count_; ++i) {
      const float admitted = (input != nullptr ? input[i] : 1 - forget[i]) * candidate[i];
      const float steps = Round(forget[i] * cell[i]) + Round(admitted * inverse_scale);
      cell[i] = static_cast<CellElement>(Bounded(steps, limits));
    }
  }

  // hidden = projection(gate * activation(cell))
  void Emit(const float* gate) const {
    const std::span hidden(memory_.x, count_);
    const auto* cell = layer_.cell->as<CellElement>();
    const float cell_scale = layer_.cell->quantization().scale();
    for (int64_t i = 0; i < count_; ++i) hidden[i] = cell[i] * cell_scale;
    Activate(hidden);
    const float scale = kInteger ? options_.hidden_scale : 1;
    const float inverse_scale = 1 / scale;
    for (int64_t i = 0; i < count_; ++i) hidden[i] = Round(hidden[i] * gate[i] * inverse_scale);
    const int32_t zero = options_.hidden_zero_point;
    if (layer_.projection == nullptr) {
      return StoreHidden(hidden.data(), zero, Limits<T>(0, *layer_.hidden));
    }

    if (kInteger && !options_.byte_products) {
      // Before a projection, TFLite negates the zero point.
      const Clamp range = ByteRange(-zero);
      for (float& steps : hidden) steps = Bounded(steps, range);
    }
    for (int64_t b = 0; b < sequence_.batch; ++b) {
      memory_.x_scales[b] = scale * FitRow(form_, hidden.subspan(b * cells_, cells_));
    }
    const Quantization& encoding = layer_.hidden->quantization();
    std::fill_n(memory_.projected, layer_.hidden->elements(), 0.0F);
    AddProduct(*layer_.projection, layer_.projection_bias, sequence_.batch, encoding.scale(),
               memory_.projected);
    StoreHidden(memory_.projected, encoding.zero_point(),
                Limits<T>(options_.projection_clip, *layer_.hidden));
  }

  void StoreHidden(const float* steps, int32_t zero_point, Clamp limits) const {
    const auto zero = static_cast<float>(kInteger ? zero_point : 0);
    for (T& element : layer_.hidden->values<T>()) {
      element = static_cast<T>(Bounded(*steps++ + zero, limits));
    }
  }

  const RecurrentAttributes& options_;
  const RecurrentLayer& layer_;
  const RecurrentMath& math_;
  SequenceLayout sequence_;
  CellMemory memory_;
  RowForm form_;
  int64_t cells_;
  int64_t count_;  // Of the cells of the whole batch.
};

}  // namespace

int64_t RecurrenceScratchBytes(const Operands& node) {
  int64_t bytes = 0;
  for (int direction = 0; direction < CountDirections(node.op()); ++direction) {
    Scratch scratch;
    const CellMemory memory(LayerOf(node, direction), LayoutOfSequence(node), scratch);
    bytes = std::max(bytes, scratch.bytes());
  }
  return bytes;
}

void RunRecurrence(const Operands& node, const RecurrentMath& math) {
  for (int direction = 0; direction < CountDirections(node.op()); ++direction) {
    const RecurrentLayer layer = LayerOf(node, direction);
    const bool backward = direction == 1;
    const TensorView& output = node.output(backward ? node.output_count() - 1 : 0);
    const int64_t column = backward ? output.shape.back() - layer.outputs() : 0;
    if (output.type() == DataType::kFloat32) {
      Cell<float>(node, layer, math, node.scratch()).Run(backward, output, column);
    } else {
      Cell<int8_t>(node, layer, math, node.scratch()).Run(backward, output, column);
    }
  }
}

}  // namespace baton::reference
