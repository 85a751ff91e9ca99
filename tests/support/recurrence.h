// An RNN or an LSTM with random sizes, features and parameters.
#pragma once

#include <array>
#include <vector>

#include "graph/ops/recurrent.h"
#include "tests/support/graph_builder.h"
#include "tests/support/random.h"

namespace baton::test {

enum class Precision { kFloat, kHybrid, kInteger };

class RandomRecurrence {
 public:
  // A constant, with the numbers that it stands for. One that is left out has none.
  struct Parameter {
    TensorId id = kNoTensor;
    std::vector<double> reals = {};
  };
  struct Gate {
    Parameter input, auxiliary, recurrent, peephole, bias, norm;
  };
  struct Layer {
    std::array<Gate, kGateCount> gates;
    Parameter projection, projection_bias;
  };

  // Adds the node and its inputs, which take numbers from -1 to 1. `size` limits each dimension.
  RandomRecurrence(Random& random, Precision precision, int size, GraphBuilder& builder);

  Op op = {};
  bool is_rnn = false;
  RecurrentAttributes options;
  int batch, steps = 1, depth, cells, width;
  Encoding input_encoding, output_encoding;
  // The second is weighted, or else is the backward direction's own.
  std::vector<TensorId> inputs;
  std::vector<Layer> layers;
  std::vector<TensorId> outputs;

 private:
  void ChooseOptions();
  // It has one scale, or one for each row.
  Parameter Draw(const Shape& shape, DataType type, const std::vector<float>& scales, float limit);
  void DrawLayers(int directions);
  std::vector<TensorId> RnnOperands();
  std::vector<TensorId> LstmOperands();

  Random& random_;
  Precision precision_;
  GraphBuilder& builder_;
};

}  // namespace baton::test
