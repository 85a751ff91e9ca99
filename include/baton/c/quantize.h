// Post-training quantization. The general rules are in baton/c_api.h.
#pragma once

#include "base.h"
#include "interpreter.h"
#include "model.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
BATON_C_BEGIN

// Inputs like those that the model will meet. A hundred or so are usually enough.
typedef struct BatonCalibration {
  size_t struct_size;
  int32_t samples;
  void* context;
  // Writes one sample into the inputs, alike each of the several times that it is asked for. It may
  // resize them for sample 0, whose shapes all the others must have, and the quantized model will.
  // An error stops the work and is returned, so this is also how to cancel. The interpreter is
  // Baton's, so destroying it does nothing.
  BatonError* (*fill)(void* context, int32_t sample, BatonInterpreter* interpreter);
  // What an error calls a sample, if not "sample 7". Baton copies the text. It may be null.
  const char* (*name)(void* context, int32_t sample);
} BatonCalibration;

// Not a BatonDataType, so that zero is the default.
typedef int32_t BatonActivations;
enum {
  kBatonActivationsInt8 = 0,
  kBatonActivationsInt16 = 1,
};

typedef struct BatonQuantizeOptions {
  size_t struct_size;
  BatonActivations activations;  // Weights are int8 with both.
  // The entry point to quantize, the threads and the log. The delegates run the quantized model
  // when its error is measured; the float model always runs on the CPU.
  const BatonInterpreterOptions* interpreter;
  // Called after each sample of each stage. The stages and their names may change.
  void (*progress)(void* context, const char* stage, int32_t done, int32_t total);
  void* progress_context;
} BatonQuantizeOptions;

// How far quantized results are from the float model's, over the samples.
typedef struct BatonQuantizationLoss {
  size_t struct_size;
  const char* name;  // As `output 0 "scores"` or `node 4 CONV_2D "conv3"`.
  // The signal's power over the error's, in decibels. Infinite if there is no error.
  double sqnr;
  double worst_error;
} BatonQuantizationLoss;

// A node that still computes in floats.
typedef struct BatonFloatNode {
  size_t struct_size;
  const char* name;
  const char* reason;
} BatonFloatNode;

// Its names and reasons are for people, and their wording may change.
typedef struct BatonQuantizedModel {
  size_t struct_size;
  // A .tflite file whose inputs and outputs have the names, order and types of the model's.
  const void* file;
  size_t file_bytes;
  int32_t output_count;
  const BatonQuantizationLoss* const* outputs;  // In their order.
  // What each integer layer loses when it is given the float model's inputs, the worst first.
  int32_t layer_count;
  const BatonQuantizationLoss* const* layers;
  int32_t float_node_count;
  const BatonFloatNode* const* float_nodes;
} BatonQuantizedModel;

// Each sample starts from the model's initial state. The caller frees the report.
BATON_C_CHECKED BatonError* baton_model_quantize(const BatonModel* model,
                                                 const BatonCalibration* calibration,
                                                 const BatonQuantizeOptions* options,
                                                 const BatonQuantizedModel** report);

BATON_C_END
// NOLINTEND(modernize-*, readability-identifier-naming)
