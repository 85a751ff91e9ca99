// The C99 interface of a delegate that is built apart from Baton. A plugin needs only this header,
// and links against nothing of Baton's. docs/plugins.md walks through an example.
//
// Growth. Structs only ever gain members at their end, and zero in a new member means the old
// behaviour. Whoever fills a struct sets its `struct_size` to its sizeof, so a reader can tell by
// offsetof whether a later member is there. For the same reason, structs are listed by pointer.
// Enums may gain values.
//
// Ownership. Each side frees what it allocated. What Baton passes to a function is valid until that
// returns, and Baton copies what it is passed, unless a comment says otherwise. Text is UTF-8 and
// ends in a null character. No exception or longjmp may cross this interface.
//
// Threads. Any thread may call the plugin, and several at once with the same delegate or program.
// An executor is used by one thread at a time, and nothing is in use when it is destroyed. Call
// Baton's functions only on the thread that Baton called, unless a comment says otherwise.
#pragma once

// NOLINTBEGIN(modernize-*): this is C.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// It changes only if old plugins could no longer work, not when a struct grows.
#define BATON_PLUGIN_VERSION 1

#ifdef __GNUC__
#define BATON_PLUGIN_EXPORT __attribute__((visibility("default")))
#define BATON_PLUGIN_PRINTF(position) __attribute__((format(printf, position, (position) + 1)))
#else
#define BATON_PLUGIN_EXPORT
#define BATON_PLUGIN_PRINTF(position)
#endif

// Graphs. They are in the terms of TFLite's schema, whatever the format of the model's file. Every
// shape is final, and no node has state, calls another graph or has strings.

// The schema's TensorType. More may come, so refuse those that you do not know.
typedef int32_t BatonPluginType;
enum {
  kBatonPluginFloat32 = 0,
  kBatonPluginFloat16 = 1,
  kBatonPluginInt32 = 2,
  kBatonPluginUint8 = 3,
  kBatonPluginInt64 = 4,
  kBatonPluginBool = 6,
  kBatonPluginInt16 = 7,
  kBatonPluginComplex64 = 8,
  kBatonPluginInt8 = 9,
  kBatonPluginFloat64 = 10,
  kBatonPluginComplex128 = 11,
  kBatonPluginUint64 = 12,
  kBatonPluginUint32 = 15,
  kBatonPluginUint16 = 16,
  kBatonPluginInt4 = 17,  // Two to a byte, the low half first.
  kBatonPluginBfloat16 = 18,
};

// Elements are always dense, in row-major order and aligned for their type.
typedef struct BatonPluginTensor {
  size_t struct_size;
  const char* name;  // As in the file, so it may be empty or hold anything.
  BatonPluginType type;
  const char* type_name;  // For messages: "float32".
  int32_t rank;
  const int64_t* dims;  // A dimension may be 0.
  size_t bytes;
  const void* data;  // Null unless it is a constant.

  // An element q stands for (q - zero point) * scale. There are none of each, one for the tensor,
  // or one for each index along `quantized_axis`. If `block_size` is not 0, the tensor is a matrix,
  // and there is one instead for each block of that many elements of a row, in row-major order.
  int32_t scale_count;
  int32_t quantized_axis;
  int32_t block_size;
  const float* scales;
  const int32_t* zero_points;
} BatonPluginTensor;

typedef struct BatonPluginOption {
  size_t struct_size;
  const char* name;  // As in the schema: "stride_w", "fused_activation_function".
  const char* text;  // The name of an enum's value: "RELU6". Otherwise empty.
  // One for a number or a bool, any number for a list, and none for an enum.
  int32_t number_count;
  const double* numbers;
} BatonPluginOption;

typedef struct BatonPluginNode {
  size_t struct_size;
  const char* op;  // "CONV_2D", or a custom operator's own name.
  // The index, in its subgraph of the user's file, of the node that it stands for. Several nodes
  // may stand for one, and one that stands for none has -1.
  int32_t file_index;
  // Indices into the graph's tensors, in TFLite's order. An input that is left out is -1, or lies
  // past the end.
  int32_t input_count;
  const int32_t* inputs;
  int32_t output_count;
  const int32_t* outputs;
  // Tensors that only carry the quantization of values inside the operator, as in an LSTM.
  int32_t intermediate_count;
  const int32_t* intermediates;
  // All that the operator has, including those with their default values.
  int32_t option_count;
  const BatonPluginOption* const* options;
} BatonPluginNode;

typedef struct BatonPluginGraph {
  size_t struct_size;
  int32_t tensor_count;
  const BatonPluginTensor* const* tensors;
  // Each comes after the nodes whose outputs it reads.
  int32_t node_count;
  const BatonPluginNode* const* nodes;
  // Indices into `tensors`. No constant is among them, and a node may read an output.
  int32_t input_count;
  const int32_t* inputs;
  int32_t output_count;
  const int32_t* outputs;
} BatonPluginGraph;

// What Baton passes to a plugin's functions. Each `context` is Baton's own.

typedef int32_t BatonPluginStatus;
enum {
  kBatonPluginOk = 0,
  kBatonPluginInvalidArgument = 1,  // Such as an option's value, or saved bytes.
  kBatonPluginOutOfMemory = 3,      // Unlike the others, it is not expected to recur.
  kBatonPluginCancelled = 5,
  kBatonPluginFailure = 6,
};

// How a function that can fail says why. A function that fails must leave nothing to destroy.
typedef struct BatonPluginCall BatonPluginCall;
struct BatonPluginCall {
  size_t struct_size;
  void* context;
  // Records the message, and returns `status` for the caller to return in turn.
  BatonPluginStatus (*fail)(const BatonPluginCall* call, BatonPluginStatus status,
                            const char* format, ...) BATON_PLUGIN_PRINTF(3);
  // A line of progress. The app's logger gets those of `compile` and `restore`.
  void (*log)(const BatonPluginCall* call, const char* format, ...) BATON_PLUGIN_PRINTF(2);
};

// Of float arithmetic.
typedef int32_t BatonPluginPrecision;
enum {
  kBatonPluginPrecisionFloat32 = 0,
  kBatonPluginPrecisionFloat16 = 1,
};

typedef struct BatonPluginSettings {
  size_t struct_size;
  BatonPluginPrecision precision;  // The least that the user allows.
  // For each of the plugin's `option_keys`, its value, or null if the user gave none.
  const char* const* values;
} BatonPluginSettings;

// `node` indexes the graph's nodes. A node's last verdict counts, and one without any is refused.
typedef struct BatonPluginVerdicts BatonPluginVerdicts;
struct BatonPluginVerdicts {
  size_t struct_size;
  void* context;
  void (*accept)(const BatonPluginVerdicts* verdicts, int32_t node);
  // Say what was found and what is needed, without naming the node, since Baton groups nodes by
  // their reasons: "input 0 is int8; example takes float32".
  void (*refuse)(const BatonPluginVerdicts* verdicts, int32_t node, const char* format, ...)
      BATON_PLUGIN_PRINTF(3);
};

typedef struct BatonPluginRun BatonPluginRun;
struct BatonPluginRun {
  size_t struct_size;
  void* context;
  // The elements of the partition's inputs and outputs. No output overlaps another operand. The
  // addresses may differ from run to run.
  const void* const* inputs;
  void* const* outputs;
  // It is cheap, and any thread may call it. Once it is true, return kBatonPluginCancelled soon.
  bool (*is_cancelled)(const BatonPluginRun* run);
  // Null, unless the run is profiled and the plugin listed its kernels. Then each has an entry to
  // fill for each kernel, in microseconds. A start counts from the call of `run`.
  double* kernel_starts;
  double* kernel_durations;
};

typedef struct BatonPluginWriter BatonPluginWriter;
struct BatonPluginWriter {
  size_t struct_size;
  void* context;
  // Appends to what was written before.
  void (*write)(const BatonPluginWriter* writer, const void* bytes, size_t size);
};

// A line of the profile. The plugin fills it.
typedef struct BatonPluginKernel {
  size_t struct_size;
  const char* name;       // If null, it is named for its nodes: "mul 9 -> add 10".
  const char* algorithm;  // How it computes. It may be null.
  bool is_transfer;       // It only moves or converts data to or from the device.
  // Those of the partition's nodes that it computes, or helps to.
  int32_t node_count;
  const int32_t* nodes;
} BatonPluginKernel;

typedef struct BatonPluginKernelList BatonPluginKernelList;
struct BatonPluginKernelList {
  size_t struct_size;
  void* context;
  void (*add)(const BatonPluginKernelList* list, const BatonPluginKernel* kernel);
};

// The plugin. Its delegates, programs and executors are its own pointers, which Baton only passes
// back, and which may be null. An executor is destroyed before its program, a program before its
// delegate, and every delegate before the library is unloaded.
typedef struct BatonPlugin {
  int32_t version;  // BATON_PLUGIN_VERSION. It is the first member in every version.
  size_t struct_size;
  // For explanations, warnings and dumps: "example". It has only letters, digits, '_' and '-'.
  const char* name;
  // The keys that --delegate-option may set, and then a null. It may itself be null.
  const char* const* option_keys;

  // Opens the device. A value that it cannot use must be an error.
  BatonPluginStatus (*create)(const BatonPluginSettings* settings, void** delegate,
                              const BatonPluginCall* call);
  void (*destroy)(void* delegate);

  // Text that changes whenever verdicts or saved programs could: the device, its driver and the
  // plugin's own version. Baton adds the settings, and the content of a library that it loaded
  // itself. The text must live as long as the delegate.
  const char* (*fingerprint)(void* delegate);

  // Gives a verdict on each node of all that is on offer. The same graph must get the same ones.
  void (*validate)(void* delegate, const BatonPluginGraph* graph,
                   const BatonPluginVerdicts* verdicts);

  // `partition` has any of the accepted nodes. It stays valid, with its constants, until the
  // program is destroyed. After a failure Baton tries smaller ones, to find the nodes to blame.
  BatonPluginStatus (*compile)(void* delegate, const BatonPluginGraph* partition, void** program,
                               const BatonPluginCall* call);
  void (*destroy_program)(void* program);

  // Returns once the outputs are written. It should not allocate, and must carry nothing over to
  // the next run. The calling thread flushes denormals to zero.
  BatonPluginStatus (*run)(void* program, void* executor, const BatonPluginRun* run,
                           const BatonPluginCall* call);

  // The rest may be null, though of a pair only both.

  // Interpreters share a program, and each has an executor for it, to hold what a run writes.
  // Without these, `run` is passed a null one.
  BatonPluginStatus (*create_executor)(void* program, void** executor, const BatonPluginCall* call);
  void (*destroy_executor)(void* executor);

  // `restore` is `compile` with what `save` wrote for the same partition and fingerprint. The bytes
  // come from a file, so check them, and expect no alignment. After a failure Baton compiles.
  BatonPluginStatus (*save)(void* program, const BatonPluginWriter* writer,
                            const BatonPluginCall* call);
  BatonPluginStatus (*restore)(void* delegate, const BatonPluginGraph* partition, const void* bytes,
                               size_t size, void** program, const BatonPluginCall* call);

  // Adds the kernels in the order in which they run. If there are none, the profile has one for the
  // whole partition, which Baton times.
  void (*list_kernels)(void* program, const BatonPluginKernelList* list);

  // The least that it really uses, which sets how closely its results are checked. Without this, it
  // is taken to be the least that the user allows.
  BatonPluginPrecision (*precision)(void* delegate);
} BatonPlugin;

// The one symbol that a plugin exports. The table, and all that it points to, must stay as it is
// while the library is loaded.
BATON_PLUGIN_EXPORT const BatonPlugin* BatonGetPlugin(void);

#ifdef __cplusplus
}
#endif

// NOLINTEND(modernize-*)
