#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "baton/export.h"
#include "baton/interpreter.h"
#include "baton/status.h"

namespace baton {

// The interpreter's tensors, arenas and nodes, in the format of TFLite's PrintInterpreterState.
BATON_API std::string Dump(const Interpreter& interpreter);

// What the selected entry point costs at its current shapes.
struct Statistics {
  int64_t model_bytes = 0;
  int64_t parameters = 0;            // The elements of the file's constants.
  int64_t multiply_accumulates = 0;  // In one run.
  int64_t arena_bytes = 0;           // Scratch included.
  int threads = 0;
  std::string backend = {};  // Each in order, with what it runs on: "cpu (avx2)".
};

BATON_API Statistics GetStatistics(const Interpreter& interpreter);

// One kernel's part in one run.
struct KernelTime {
  // What was fused into it, with the file's node indices: "PAD 2 -> CONV_2D 3 -> ADD 4". Inside
  // a delegate it ends with its position: " Delegate/convolution_2d 3 -> add 4:0". The name of a
  // copy to or from a device starts with "Transfer/".
  std::string name = {};
  // How it computes: "gemm f32 6x16 avx2".
  std::string algorithm = {};
  std::vector<int64_t> output_shape = {};
  int64_t multiply_accumulates = 0;
  double start_microseconds = 0;  // Since the run began.
  double microseconds = 0;
};

// Runs the model once, as Invoke does, and returns the kernels in the order in which they ran. One
// that a loop runs many times appears once, with its total.
BATON_API Result<std::vector<KernelTime>> Profile(Interpreter& interpreter);

}  // namespace baton
