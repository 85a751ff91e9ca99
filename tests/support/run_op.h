// Tests one operator in one statement:
//
//   EXPECT_THAT(RunOp(Op::kRelu, {Floats({2}, {-1, 2})}), Gives(Floats({2}, {0, 2})));
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "baton/model.h"
#include "baton/status.h"
#include "tests/support/graph_builder.h"

namespace baton::test {

// Wide enough for any int64.
using Numbers = std::vector<long double>;

// A tensor with its elements as they are stored. A complex element takes two numbers, a 16-bit
// float is given as its bits, and a pair of int4 elements as their byte.
struct Array {
  Encoding encoding;
  Shape shape;
  Numbers elements;
  bool constant = false;
};

Array Floats(const Shape& shape, const Numbers& elements);
Array Int32s(const Shape& shape, const Numbers& elements);
Array Stored(const Encoding& encoding, const Shape& shape, const Numbers& elements);
// The elements that stand for `reals`. The test fails unless some do so exactly.
Array Reals(const Encoding& encoding, const Shape& shape, const Numbers& reals);

Array Constant(Array array);
// A constant int32 vector.
Array Indices(const Numbers& elements);

// float32, int8, uint8 and int16. Each holds the multiples of 0.25 from -25 to 25.
std::vector<Encoding> RealEncodings();

// The model that the graph's .tflite file holds.
Result<Model> ExportAndLoad(const Graph& graph);

struct OpCall {
  Op op;
  std::vector<std::optional<Array>> inputs;  // std::nullopt leaves an optional one out.
  Attributes attributes;
};

// The node runs when one of the matchers below meets it, on the reference and the CPU kernels.
[[nodiscard]] OpCall RunOp(Op op, const std::vector<std::optional<Array>>& inputs,
                           const Attributes& attributes = {});

// The node's outputs are encoded like the expected ones, and must come within `tolerance` of their
// stored elements. That must also hold when the inputs after the first are constants, when all are,
// when the node has been through a .tflite file (if one can hold it), and in a second run, which
// may not allocate.
::testing::Matcher<const OpCall&> Gives(const Array& output, double tolerance = 0);
::testing::Matcher<const OpCall&> GivesAll(const std::vector<Array>& outputs, double tolerance = 0);

// Loading or running fails with `text` in the message. With no `outputs`, the node has one that is
// encoded like its first input.
::testing::Matcher<const OpCall&> Refuses(StatusCode code, const std::string& text,
                                          const std::vector<Encoding>& outputs = {});

void PrintTo(const Array& array, std::ostream* out);
void PrintTo(const OpCall& call, std::ostream* out);

}  // namespace baton::test
