// A complete Baton plugin. It runs float ADD, SUB, MUL and LOGISTIC in plain loops, where yours
// would drive a device. docs/plugins.md walks through it.

#include <baton/plugin.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// Lowering. Both Validate and Compile go through Lower, so they cannot disagree.

enum { kAdd, kSub, kMul, kLogistic, kOpCount };
static const char* const kOpNames[kOpCount] = {"ADD", "SUB", "MUL", "LOGISTIC"};

// This device's machine code for one node.
typedef struct {
  int32_t op;
  float min;
  float max;
} Instruction;

typedef struct {
  char text[160];
} Reason;

static const char* ActivationOf(const BatonPluginNode* node) {
  for (int32_t i = 0; i < node->option_count; ++i) {
    const BatonPluginOption* option = node->options[i];
    if (strcmp(option->name, "fused_activation_function") == 0) return option->text;
  }
  return "NONE";
}

static bool Lower(const BatonPluginGraph* graph, const BatonPluginNode* node,
                  Instruction* instruction, Reason* reason) {
  static const struct {
    const char* name;
    float min;
    float max;
  } kActivations[] = {{"NONE", -INFINITY, INFINITY},
                      {"RELU", 0, INFINITY},
                      {"RELU6", 0, 6},
                      {"RELU_N1_TO_1", -1, 1}};

  int32_t op = 0;
  while (op < kOpCount && strcmp(node->op, kOpNames[op]) != 0) ++op;
  if (op == kOpCount) {
    snprintf(reason->text, sizeof(reason->text),
             "the plugin has no %s; it runs ADD, SUB, MUL and LOGISTIC", node->op);
    return false;
  }
  // Baton has checked the node, so its other operands have this type too, and the shapes agree.
  const BatonPluginTensor* input = graph->tensors[node->inputs[0]];
  if (input->type != kBatonPluginFloat32) {
    snprintf(reason->text, sizeof(reason->text), "input 0 is %s; the plugin takes float32",
             input->type_name);
    return false;
  }
  const char* activation = ActivationOf(node);
  for (size_t i = 0; i < sizeof(kActivations) / sizeof(*kActivations); ++i) {
    if (strcmp(activation, kActivations[i].name) != 0) continue;
    *instruction = (Instruction){op, kActivations[i].min, kActivations[i].max};
    return true;
  }
  snprintf(reason->text, sizeof(reason->text),
           "its activation is %s; the plugin fuses RELU, RELU6 and RELU_N1_TO_1", activation);
  return false;
}

// The delegate. There is no device to open and no option to read, so it is a null pointer.

static BatonPluginStatus Create(const BatonPluginSettings* settings, void** delegate,
                                const BatonPluginCall* call) {
  (void)settings, (void)call;
  *delegate = NULL;
  return kBatonPluginOk;
}

static void Destroy(void* delegate) { (void)delegate; }

static const char* Fingerprint(void* delegate) {
  (void)delegate;
  return "plain loops, instruction format 1";
}

static BatonPluginPrecision Precision(void* delegate) {
  (void)delegate;
  return kBatonPluginPrecisionFloat32;
}

static void Validate(void* delegate, const BatonPluginGraph* graph,
                     const BatonPluginVerdicts* verdicts) {
  (void)delegate;
  for (int32_t i = 0; i < graph->node_count; ++i) {
    Instruction instruction;
    Reason reason;
    if (Lower(graph, graph->nodes[i], &instruction, &reason)) {
      verdicts->accept(verdicts, i);
    } else {
      verdicts->refuse(verdicts, i, "%s", reason.text);
    }
  }
}

// Programs. Interpreters on several threads may share one, so it never changes once it is made.

typedef struct {
  const BatonPluginGraph* graph;  // Baton keeps it, so constants need no copy.
  Instruction code[];             // One for each node.
} Program;

static size_t CodeBytes(const BatonPluginGraph* graph) {
  return (size_t)graph->node_count * sizeof(Instruction);
}

static Program* NewProgram(const BatonPluginGraph* graph) {
  Program* program = malloc(sizeof(Program) + CodeBytes(graph));
  if (program != NULL) program->graph = graph;
  return program;
}

static BatonPluginStatus Compile(void* delegate, const BatonPluginGraph* partition, void** result,
                                 const BatonPluginCall* call) {
  (void)delegate;
  Program* program = NewProgram(partition);
  if (program == NULL) return call->fail(call, kBatonPluginOutOfMemory, "no memory for a program");
  for (int32_t i = 0; i < partition->node_count; ++i) {
    Reason reason;
    if (!Lower(partition, partition->nodes[i], &program->code[i], &reason)) {
      free(program);
      return call->fail(call, kBatonPluginFailure, "%s", reason.text);
    }
  }
  *result = program;
  return kBatonPluginOk;
}

static BatonPluginStatus Save(void* handle, const BatonPluginWriter* writer,
                              const BatonPluginCall* call) {
  (void)call;
  const Program* program = handle;
  writer->write(writer, program->code, CodeBytes(program->graph));
  return kBatonPluginOk;
}

// An instruction holds no index or size, so bytes of the right length cannot make Run stray.
static BatonPluginStatus Restore(void* delegate, const BatonPluginGraph* partition,
                                 const void* bytes, size_t size, void** result,
                                 const BatonPluginCall* call) {
  (void)delegate;
  if (size != CodeBytes(partition)) {
    return call->fail(call, kBatonPluginInvalidArgument, "the saved program has %zu bytes, not %zu",
                      size, CodeBytes(partition));
  }
  Program* program = NewProgram(partition);
  if (program == NULL) return call->fail(call, kBatonPluginOutOfMemory, "no memory for a program");
  memcpy(program->code, bytes, size);
  *result = program;
  return kBatonPluginOk;
}

// Nothing is fused here. A kernel that fuses nodes would list them all.
static void ListKernels(void* handle, const BatonPluginKernelList* list) {
  const Program* program = handle;
  for (int32_t i = 0; i < program->graph->node_count; ++i) {
    const BatonPluginKernel kernel = {
        .struct_size = sizeof(kernel), .algorithm = "plain loop", .node_count = 1, .nodes = &i};
    list->add(list, &kernel);
  }
}

// Executors. Each has the memory that one interpreter's runs write, so that Run allocates nothing.

typedef struct {
  float* memory;      // For the tensors that never leave the partition.
  float* elements[];  // Where each tensor is.
} Executor;

static void DestroyExecutor(void* handle) {
  Executor* executor = handle;
  free(executor->memory);
  free(executor);
}

static bool IsOutput(const BatonPluginGraph* graph, int32_t id) {
  for (int32_t i = 0; i < graph->output_count; ++i) {
    if (graph->outputs[i] == id) return true;
  }
  return false;
}

// How many floats the result of a node takes in the executor's memory.
static size_t RoomFor(const BatonPluginGraph* graph, int32_t node) {
  const int32_t id = graph->nodes[node]->outputs[0];
  return IsOutput(graph, id) ? 0 : graph->tensors[id]->bytes / sizeof(float);
}

static BatonPluginStatus CreateExecutor(void* program, void** result, const BatonPluginCall* call) {
  const BatonPluginGraph* graph = ((const Program*)program)->graph;
  size_t room = 1;  // calloc may return null for nothing.
  for (int32_t i = 0; i < graph->node_count; ++i) room += RoomFor(graph, i);
  Executor* executor = malloc(sizeof(Executor) + (size_t)graph->tensor_count * sizeof(float*));
  float* memory = calloc(room, sizeof(float));
  if (executor == NULL || memory == NULL) {
    free(executor);
    free(memory);
    return call->fail(call, kBatonPluginOutOfMemory, "no memory for %zu floats", room);
  }

  executor->memory = memory;
  for (int32_t id = 0; id < graph->tensor_count; ++id) {
    executor->elements[id] = (float*)graph->tensors[id]->data;
  }
  for (int32_t i = 0; i < graph->node_count; ++i) {
    executor->elements[graph->nodes[i]->outputs[0]] = memory;
    memory += RoomFor(graph, i);
  }
  *result = executor;
  return kBatonPluginOk;
}

// Running.

// Broadcasting lines shapes up at their last axes, and counts a missing dimension as 1.
static int64_t DimFromEnd(const BatonPluginTensor* tensor, int32_t axis) {
  return axis < tensor->rank ? tensor->dims[tensor->rank - 1 - axis] : 1;
}

// Where `input` has the first element that a row of `output` needs.
static int64_t RowStart(const BatonPluginTensor* input, const BatonPluginTensor* output,
                        int64_t row) {
  int64_t start = 0;
  int64_t stride = DimFromEnd(input, 0);
  for (int32_t axis = 1; axis < input->rank; ++axis) {
    if (DimFromEnd(input, axis) > 1) start += row % DimFromEnd(output, axis) * stride;
    row /= DimFromEnd(output, axis);
    stride *= DimFromEnd(input, axis);
  }
  return start;
}

static float Evaluate(Instruction instruction, float a, float b) {
  const float y = instruction.op == kAdd   ? a + b
                  : instruction.op == kSub ? a - b
                  : instruction.op == kMul ? a * b
                                           : 1 / (1 + expf(-a));
  // Unlike fminf and fmaxf, comparisons let a NaN through.
  return y < instruction.min ? instruction.min : y > instruction.max ? instruction.max : y;
}

static void RunNode(const Program* program, int32_t index, float* const* elements) {
  const BatonPluginNode* node = program->graph->nodes[index];
  const BatonPluginTensor* const* tensors = program->graph->tensors;
  const int32_t a = node->inputs[0];
  const int32_t b = node->inputs[node->input_count - 1];  // For LOGISTIC, `a` again.
  const int32_t y = node->outputs[0];

  const int64_t count = (int64_t)(tensors[y]->bytes / sizeof(float));
  const int64_t width = DimFromEnd(tensors[y], 0);
  const int64_t a_step = DimFromEnd(tensors[a], 0) > 1;
  const int64_t b_step = DimFromEnd(tensors[b], 0) > 1;
  for (int64_t row = 0; row * width < count; ++row) {
    const float* a_row = elements[a] + RowStart(tensors[a], tensors[y], row);
    const float* b_row = elements[b] + RowStart(tensors[b], tensors[y], row);
    float* y_row = elements[y] + row * width;
    for (int64_t i = 0; i < width; ++i) {
      y_row[i] = Evaluate(program->code[index], a_row[i * a_step], b_row[i * b_step]);
    }
  }
}

static double Microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static BatonPluginStatus Run(void* program, void* executor, const BatonPluginRun* run,
                             const BatonPluginCall* call) {
  (void)call;
  const BatonPluginGraph* graph = ((const Program*)program)->graph;
  float** elements = ((Executor*)executor)->elements;
  for (int32_t i = 0; i < graph->input_count; ++i) {
    elements[graph->inputs[i]] = (float*)run->inputs[i];
  }
  for (int32_t i = 0; i < graph->output_count; ++i) elements[graph->outputs[i]] = run->outputs[i];

  const bool is_profiled = run->kernel_starts != NULL;
  const double origin = is_profiled ? Microseconds() : 0;
  for (int32_t i = 0; i < graph->node_count; ++i) {
    if (run->is_cancelled(run)) return kBatonPluginCancelled;
    if (is_profiled) run->kernel_starts[i] = Microseconds() - origin;
    RunNode(program, i, elements);
    if (is_profiled) run->kernel_durations[i] = Microseconds() - origin - run->kernel_starts[i];
  }
  return kBatonPluginOk;
}

const BatonPlugin* BatonGetPlugin(void) {
  static const BatonPlugin kPlugin = {
      .version = BATON_PLUGIN_VERSION,
      .struct_size = sizeof(BatonPlugin),
      .name = "example",
      .create = Create,
      .destroy = Destroy,
      .fingerprint = Fingerprint,
      .validate = Validate,
      .compile = Compile,
      .destroy_program = free,
      .run = Run,
      .create_executor = CreateExecutor,
      .destroy_executor = DestroyExecutor,
      .save = Save,
      .restore = Restore,
      .list_kernels = ListKernels,
      .precision = Precision,
  };
  return &kPlugin;
}
