#include "graph/verifier.h"

#include <cmath>

#include "tests/support/graph_builder.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using enum StatusCode;

// t0 is the input, t1 the weights, t2 = FULLY_CONNECTED(t0, t1) and t3 = RELU(t2).
Graph SoundGraph() {
  GraphBuilder builder;
  const TensorId x = builder.Input({1, 3}, Int8(0.5F));
  const TensorId weights = builder.Constant({2, 3}, std::vector<int8_t>(6), {{1, 2}, {0, 0}});
  return builder.Build({builder.Add(Op::kRelu, {builder.Add(Op::kFullyConnected, {x, weights})})});
}

class Verifier : public ::testing::Test {
 protected:
  void ExpectInvalid(std::string_view message) const {
    EXPECT_THAT(Verify(graph), FailsWith(kInvalidArgument, message));
  }

  Graph graph = SoundGraph();
};

TEST_F(Verifier, AcceptsASoundGraph) { EXPECT_THAT(Verify(graph), IsOk()); }

TEST_F(Verifier, AcceptsAnInputOrAConstantAsAnOutput) {
  graph.outputs = {0, 1, 3, 3};
  EXPECT_THAT(Verify(graph), IsOk());
}

TEST_F(Verifier, RefusesAConstantWithTooFewBytes) {
  graph.tensors[1].shape = {2, 4};
  ExpectInvalid("tensor 1 \"t1\": int8 [2,4] takes 8 bytes, but only 6 are stored");
}

TEST_F(Verifier, RefusesANegativeDimension) {
  graph.tensors[0].shape = {-1, 3};
  ExpectInvalid("tensor 0 \"t0\": the shape [-1,3] has a negative dimension");
}

TEST_F(Verifier, RefusesAScaleThatIsNotPositiveAndFinite) {
  for (float scale : {0.0F, -1.0F, INFINITY, NAN}) {
    graph.tensors[0].quantization.scales = {scale};
    ExpectInvalid("a scale must be positive and finite");
  }
}

TEST_F(Verifier, AcceptsAScaleOfZeroForAChannelOfWeights) {
  graph.tensors[1].quantization.scales = {0, 2};
  EXPECT_THAT(Verify(graph), IsOk());
}

TEST_F(Verifier, RefusesScalesOnFloats) {
  graph.tensors[0].type = DataType::kFloat16;
  ExpectInvalid("it has a scale, but float16 cannot be quantized");
}

TEST_F(Verifier, RefusesZeroPointsThatDoNotFit) {
  graph.tensors[0].quantization.zero_points = {128};
  ExpectInvalid("zero point 128 is out of range for int8");
  graph.tensors[0].quantization.zero_points = {0, 0};
  ExpectInvalid("it has 1 scale but 2 zero points");
}

TEST_F(Verifier, RefusesScalesThatDoNotMatchTheirAxis) {
  for (int axis : {-1, 1, 2}) {
    graph.tensors[1].quantization.axis = axis;
    ExpectInvalid(Text("its 2 scales do not match axis ", axis, " of its shape [2,3]"));
  }
  graph.tensors[0].quantization = {{1, 2}, {0, 0}, 1};
  ExpectInvalid("tensor 0 \"t0\": its 2 scales do not match axis 1");
}

TEST_F(Verifier, DoesNotHoldScalesToTheDeclaredShapeOfAComputedTensor) {
  graph.tensors[3].quantization = {{1, 2}, {0, 0}, 1};
  EXPECT_THAT(Verify(graph), IsOk());
  graph.tensors[3].quantization.axis = -1;
  ExpectInvalid("do not match axis -1");
}

TEST_F(Verifier, RefusesIdsThatAreOutOfRange) {
  graph.outputs = {4};
  ExpectInvalid("the graph's outputs: tensor 4 does not exist; the graph has 4");
  graph.nodes[1].outputs = {kNoTensor};
  ExpectInvalid("node 1 RELU \"t3\": tensor -1 does not exist");
  graph.nodes[1].inputs = {-2};
  ExpectInvalid("node 1 RELU \"t3\": tensor -2 does not exist");
  graph.inputs = {9};
  ExpectInvalid("the graph's inputs: tensor 9 does not exist");
}

TEST_F(Verifier, RefusesAReadBeforeTheWrite) {
  std::swap(graph.nodes[0], graph.nodes[1]);
  ExpectInvalid("tensor 2 \"t2\" is not an input, a constant or an earlier node's output");
}

TEST_F(Verifier, RefusesANodeThatReadsItsOwnOutput) {
  graph.nodes[1].inputs = {3};
  ExpectInvalid("tensor 3 \"t3\" is not an input");
}

TEST_F(Verifier, RefusesAnOutputThatNothingWrites) {
  graph.nodes.pop_back();
  ExpectInvalid("the graph's outputs: tensor 3");
}

TEST_F(Verifier, RefusesASecondWrite) {
  for (TensorId id : {0, 1, 2}) {
    graph.nodes[1].outputs = {id};
    ExpectInvalid(Text("\"t", id, "\" already has a value"));
  }
}

TEST_F(Verifier, RefusesTheWrongNumberOfOperands) {
  graph.nodes[1].outputs.clear();
  ExpectInvalid("it has 0 outputs, but takes 1");
  graph.nodes[1] = {.op = Op::kConcatenation};
  ExpectInvalid("it has 0 inputs, but takes at least 1");
  graph.nodes[0].inputs = {0};
  ExpectInvalid("it has 1 input, but takes 2 to 3");
}

TEST_F(Verifier, LetsOnlyOptionalInputsBeLeftOut) {
  graph.nodes[0].inputs = {0, 1, kNoTensor};
  EXPECT_THAT(Verify(graph), IsOk());
  graph.nodes[1] = {.op = Op::kConcatenation, .inputs = {2, kNoTensor}, .outputs = {3}};
  ExpectInvalid("CONCATENATION node: input 1 is missing");
  graph.nodes[0].inputs = {kNoTensor, 1};
  ExpectInvalid("input 0 is missing");
}

TEST_F(Verifier, CallsAnUnknownOperatorOrAnUnsupportedTypeUnimplemented) {
  graph.nodes[1].op = Op{-7};
  EXPECT_THAT(Verify(graph), FailsWith(kUnimplemented, "Baton lacks this operator"));
  graph.tensors[0] = {.type = DataType::kBool};
  EXPECT_THAT(Verify(graph), FailsWith(kUnimplemented, "input 0 is bool, but Baton runs"));
}

}  // namespace
}  // namespace baton::test
