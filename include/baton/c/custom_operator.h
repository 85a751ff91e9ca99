// An app's own operators. The general rules are in baton/c_api.h.
#pragma once

#include "base.h"
#include "tensor.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
BATON_C_BEGIN

// One node of such an operator. It is Baton's, and valid during the callback that receives it.
typedef struct BatonCustomNode {
  size_t struct_size;
  int32_t input_count;
  int32_t output_count;
  const BatonTensor* const* inputs;  // An optional one that the node leaves out is null.
  const BatonTensor* const* outputs;
} BatonCustomNode;

// Outputs have the types that the file declares, and the shapes that this gives them. Only the
// callback that received the node may call it.
BATON_C_CHECKED BatonError* baton_custom_node_set_output_shape(BatonCustomNode* node,
                                                               int32_t output, const int64_t* dims,
                                                               int32_t rank);

// A kernel is the app's own pointer, and computes one node for one interpreter. Errors are reported
// with the node's name. Interpreters on different threads may call these at once.
typedef struct BatonCustomOperator {
  size_t struct_size;
  const char* name;  // As in the model's file.
  void* context;     // It must outlive the model and its interpreters.

  // Makes the kernel of a node that has these options, which stay valid while the kernel lives. If
  // this is null, `context` is every node's kernel.
  BatonError* (*create)(void* context, const void* options, size_t size, void** kernel);
  // Destroys what `create` made. It may be null.
  void (*destroy)(void* kernel);

  // Checks the inputs and sets the outputs' shapes. It is called before the first run and whenever
  // an input's shape has changed, and only constant inputs are sure to have their elements. An
  // output whose shape depends on those of other inputs is left for `run` to set.
  BatonError* (*prepare)(void* kernel, BatonCustomNode* node);
  BatonError* (*run)(void* kernel, BatonCustomNode* node);
} BatonCustomOperator;

BATON_C_END
// NOLINTEND(modernize-*, readability-identifier-naming)
