// Running a model on tensors, and comparing those.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "baton/interpreter.h"
#include "baton/status.h"
#include "graph/graph.h"

namespace baton::test {

// A tensor with its elements.
using Data = TensorInfo;

template <typename T>
Data Of(const Shape& shape, const std::vector<T>& elements, DataType type = DataTypeOf<T>()) {
  return {.type = type,
          .shape = shape,
          .constant = *SharedBytes::CopyOf(std::as_bytes(std::span(elements)))};
}
inline Data Reals(const Shape& shape, const std::vector<float>& elements) {
  return Of(shape, elements);
}
inline Data Longs(const Shape& shape, const std::vector<int64_t>& elements) {
  return Of(shape, elements);
}
inline Data Truth(bool value) {
  return Of<uint8_t>({}, {static_cast<uint8_t>(value)}, DataType::kBool);
}

// From a copy of `file` that lasts until the program ends.
Result<Model> Load(const std::string& file);

// The operators of the main graph, after the passes.
std::vector<Op> OpsOf(const Model& model);

// Resizes the inputs to fit, and runs. Strings in the results last as long as the interpreter.
Result<std::vector<Data>> Invoke(Interpreter& interpreter, const std::vector<Data>& inputs);

// What is wrong with `actual`, or nothing. Floats may differ by ONNX's tolerance, and nothing else
// may differ.
std::string Mismatch(const Data& actual, const Data& expected);

struct Trial {
  std::vector<Data> inputs;
  std::vector<Data> outputs;
};

// Makes these runs in turn on one interpreter, with each of the CPU's backends.
Status Check(const Result<Model>& model, const std::vector<Trial>& trials);

}  // namespace baton::test
