// Post-training quantization: a float model and some samples in, an integer .tflite file out.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "baton/data_type.h"
#include "baton/export.h"
#include "baton/interpreter.h"
#include "baton/model.h"
#include "baton/status.h"

namespace baton {

// Inputs like those that the model will meet. A hundred or so are usually enough.
struct Calibration {
  int samples = 0;
  // Writes one sample into the inputs, alike each of the several times that it is asked for. It may
  // resize them for sample 0, whose shapes all the others must have, and the quantized model will.
  // If it fails, Quantize stops and returns that status, so this is also how to cancel.
  std::function<Status(int sample, Interpreter& interpreter)> fill = {};
  // What an error calls a sample, if not "sample 7".
  std::function<std::string(int sample)> name = {};
};

struct QuantizeOptions {
  DataType activations = DataType::kInt8;  // Or kInt16. Weights are int8 with both.
  // The entry point to quantize, the threads and the log. The delegates run the quantized model
  // when its error is measured; the float model always runs on the CPU.
  InterpreterOptions interpreter = {};
  // Called after each sample of each stage. The stages and their names may change.
  std::function<void(std::string_view stage, int done, int total)> progress = {};
};

// Its names and reasons are for people, and their wording may change.
struct QuantizedModel {
  // How far quantized results are from the float model's, over the samples.
  struct Loss {
    std::string name = {};  // As `output 0 "scores"` or `node 4 CONV_2D "conv3"`.
    // The signal's power over the error's, in decibels. Infinite if there is no error.
    double sqnr = 0;
    double worst_error = 0;
  };

  // A node that still computes in floats.
  struct FloatNode {
    std::string name = {};
    std::string reason = {};
  };

  // A .tflite file whose inputs and outputs have the names, order and types of the model's.
  std::vector<std::byte> file = {};
  std::vector<Loss> outputs = {};  // In their order.
  // What each integer layer loses when it is given the float model's inputs, the worst first.
  std::vector<Loss> layers = {};
  std::vector<FloatNode> float_nodes = {};
};

// Each sample starts from the model's initial state. The callbacks run on the calling thread.
BATON_API Result<QuantizedModel> Quantize(const Model& model, const Calibration& calibration,
                                          const QuantizeOptions& options = {});

}  // namespace baton
