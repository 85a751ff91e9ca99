// Inputs and outputs. The general rules are in baton/c_api.h.
#pragma once

#include "base.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
BATON_C_BEGIN

typedef int32_t BatonType;
enum {
  kBatonFloat32 = 0,
  kBatonFloat16 = 1,
  kBatonInt32 = 2,
  kBatonUint8 = 3,
  kBatonInt64 = 4,
  kBatonString = 5,
  kBatonBool = 6,
  kBatonInt16 = 7,
  kBatonComplex64 = 8,
  kBatonInt8 = 9,
  kBatonFloat64 = 10,
  kBatonComplex128 = 11,
  kBatonUint64 = 12,
  kBatonResource = 13,  // A handle to a variable or a hash table.
  kBatonUint32 = 15,
  kBatonUint16 = 16,
  kBatonInt4 = 17,  // Two to a byte, the low half first.
  kBatonBfloat16 = 18,
};

// The type's name as NumPy spells it, such as "float32", or else "unknown". The text is static.
BATON_C_API const char* baton_type_name(BatonType type);

// An input or output of an interpreter or a node, which owns it and keeps its members up to date.
// So keep the pointer to it, and never a copy of it.
//
// An output whose shape depends on data has a shape and elements only after a run, and each run may
// move them. Those of other tensors move only as baton/c/interpreter.h says.
typedef struct BatonTensor {
  size_t struct_size;
  const char* name;
  BatonType type;
  int32_t rank;
  const int64_t* dims;
  // The elements in row-major order, and their size in bytes. They are null and 0 while it has no
  // memory, and for strings. An interpreter's outputs and a node's inputs must only be read.
  void* data;
  size_t bytes;
  // An element q stands for (q - zero_point) * scale. Both are 0 unless it is quantized. Where
  // each channel has its own, they are the first's.
  float scale;
  int32_t zero_point;
} BatonTensor;

// These copy all the elements in or out. `bytes` must equal the tensor's.
BATON_C_CHECKED BatonError* baton_tensor_write(const BatonTensor* tensor, const void* data,
                                               size_t bytes);
BATON_C_CHECKED BatonError* baton_tensor_read(const BatonTensor* tensor, void* data, size_t bytes);

// Copies `size` bytes of any value into one element of a tensor of strings. Elements are counted in
// row-major order.
BATON_C_CHECKED BatonError* baton_tensor_write_string(const BatonTensor* tensor, int64_t element,
                                                      const char* characters, size_t size);

// The characters are Baton's, and need not end in a null. They are valid until the interpreter is
// next run, resized, reset or verified, or one of its strings is written. Reading the strings of an
// interpreter's output is then an error, until a run succeeds.
BATON_C_CHECKED BatonError* baton_tensor_read_string(const BatonTensor* tensor, int64_t element,
                                                     const char** characters, size_t* size);

BATON_C_END
// NOLINTEND(modernize-*, readability-identifier-naming)
