// What runs where, and what it costs. The general rules are in baton/c_api.h.
#pragma once

#include "base.h"
#include "interpreter.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
BATON_C_BEGIN

// The tensors, arenas and nodes, in the format of TFLite's PrintInterpreterState. The caller frees
// the text, which is a report.
BATON_C_CHECKED BatonError* baton_interpreter_dump(BatonInterpreter* interpreter,
                                                   const char** text);

typedef int32_t BatonExplainFormat;
enum {
  kBatonExplainText = 0,      // A summary, and the refusals by reason.
  kBatonExplainEachNode = 1,  // That, and each backend's answer for each node.
  kBatonExplainJson = 2,      // Everything, for programs. docs/explain.md has the keys.
  kBatonExplainHtml = 3,      // A page that draws the graph and the arena, and needs nothing else.
};

// Which backend runs each node, and why the others do not. `title` is that of a page, and may be
// null. The caller frees the text, which is a report.
BATON_C_CHECKED BatonError* baton_interpreter_explain(BatonInterpreter* interpreter,
                                                      BatonExplainFormat format, const char* title,
                                                      const char** text);

// What the selected entry point costs at its current shapes.
typedef struct BatonStatistics {
  size_t struct_size;
  int64_t model_bytes;
  int64_t parameters;            // The elements of the file's constants.
  int64_t multiply_accumulates;  // In one run.
  int64_t arena_bytes;           // Scratch included.
  int32_t threads;
  const char* backend;  // Each in order, with what it runs on: "cpu (avx2)".
} BatonStatistics;

// The caller frees the report.
BATON_C_CHECKED BatonError* baton_interpreter_statistics(BatonInterpreter* interpreter,
                                                         const BatonStatistics** report);

// One kernel's part in one run. One that a loop runs many times has its total.
typedef struct BatonKernelTime {
  size_t struct_size;
  const char* name;       // What was fused into it: "PAD 2 -> CONV_2D 3 -> ADD 4".
  const char* algorithm;  // How it computes: "gemm f32 6x16 avx2".
  int32_t output_rank;
  const int64_t* output_dims;
  int64_t multiply_accumulates;
  double start_microseconds;  // Since the run began.
  double microseconds;
} BatonKernelTime;

typedef struct BatonProfile {
  size_t struct_size;
  int32_t kernel_count;
  const BatonKernelTime* const* kernels;  // In the order in which they ran.
} BatonProfile;

// Runs the model once, as baton_interpreter_invoke does. The caller frees the report.
BATON_C_CHECKED BatonError* baton_interpreter_profile(BatonInterpreter* interpreter,
                                                      const BatonProfile** report);

BATON_C_END
// NOLINTEND(modernize-*, readability-identifier-naming)
