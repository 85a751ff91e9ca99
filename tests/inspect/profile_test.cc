#include "baton/inspect.h"
#include "inspect/work.h"
#include "runtime/model_impl.h"
#include "tests/support/graph_builder.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ::testing::_;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::StartsWith;

Result<Interpreter> Network(const Delegate& delegate) {
  GraphBuilder b;
  const auto ones = [&](const Shape& shape) {
    return b.Constant(shape, std::vector<float>(shape.elements(), 1));
  };
  TensorId x = b.Input({1, 4, 4, 2});
  x = b.Add(Op::kRelu, {b.Add(Op::kConv2D, {x, ones({3, 2, 2, 2})})});
  x = b.Add(Op::kDepthwiseConv2D, {x, ones({1, 2, 2, 3})});
  x = b.Add(Op::kFullyConnected, {x, b.Add(Op::kRelu, {ones({5, 12})})});
  BATON_ASSIGN_OR_RETURN(
      const Model model,
      Model::Impl::Create({{b.Build({x})}}, SharedBytes(*Buffer::Allocate(1234))));
  return Interpreter::Create(model, {{delegate}, 2});
}

TEST(Statistics, CountTheFilesConstantsAndTheWorkAtTheCurrentShapes) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Network(ReferenceDelegate()));
  // The arena holds the input and the two tensors around the RELU, of which the last is not padded.
  EXPECT_THAT(GetStatistics(interpreter),
              FieldsAre(1234, 24 + 12 + 60, 27 * 8 + 12 * 4 + 60, 128 + 128 + 108, 2, "reference"));
  ASSERT_THAT(interpreter.Resize({{0, {2, 4, 4, 2}}}), IsOk());
  EXPECT_EQ(GetStatistics(interpreter).multiply_accumulates, 2 * 324);
}

TEST(Statistics, CountTheWorkOfEveryKindOfProduct) {
  const auto work = [](Op op, const Shape& input, const Shape& weights) {
    GraphBuilder b;
    const TensorId y = b.Add(op, {b.Input(input), b.Input(weights)});
    return GetStatistics(*MakeInterpreter(b.Build({y}))).multiply_accumulates;
  };
  EXPECT_EQ(work(Op::kBatchMatmul, {2, 3, 5}, {5, 7}), 2 * 3 * 5 * 7);
  EXPECT_EQ(work(Op::kTransposeConv, {1, 2, 3, 5}, {7, 2, 2, 5}), 6 * 140);
  EXPECT_EQ(work(Op::kConv3D, {1, 3, 3, 3, 5}, {2, 2, 2, 5, 7}), 8 * 280);
  EXPECT_EQ(work(Op::kConv3DTranspose, {1, 3, 3, 3, 5}, {2, 2, 2, 7, 5}), 27 * 280);
}

TEST(Statistics, StopTheWorkAtTheLargestInteger) {
  constexpr int64_t kSide = 1 << 20;
  const Graph graph = {.tensors = {{.shape = {1, kSide, kSide, 1}}}};
  const Node node = {Op::kConv2D, {0, 0}, {0}};
  int64_t work = MultiplyAccumulates(node, MakeTensorTable(graph));
  EXPECT_EQ(work, INT64_MAX);
  AddWork(work, 1);
  EXPECT_EQ(work, INT64_MAX);
}

TEST(Profile, RunsTheModelAndNamesEachKernelByTheFilesNodes) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Network(CpuDelegate()));
  SetInput(interpreter, 0, std::vector<float>(32, 1));
  ASSERT_OK_AND_ASSIGN(const std::vector<KernelTime> kernels, Profile(interpreter));
  EXPECT_EQ(GetOutput(interpreter), std::vector<float>(5, 8 * 4 * 12));
  EXPECT_THAT(kernels,
              ElementsAre(FieldsAre("CONV_2D 0 -> RELU 1", StartsWith("gemm"),
                                    ElementsAre(1, 3, 3, 3), 216, _, _),
                          FieldsAre("DEPTHWISE_CONV_2D 2", _, ElementsAre(1, 2, 2, 3), 48, _, _),
                          FieldsAre("FULLY_CONNECTED 4", _, ElementsAre(1, 5), 60, _, _)));
  double previous = 0;
  for (const KernelTime& kernel : kernels) {
    EXPECT_GE(kernel.start_microseconds, previous);
    EXPECT_GE(kernel.microseconds, 0);
    previous = kernel.start_microseconds;
  }
}

TEST(Profile, TellsApartTheKernelsOfOneNodeOfTheFile) {
  GraphBuilder b;
  const TensorId x = b.Add(Op::kTranspose, {b.Input({2, 3}), b.Indices({1, 0})});
  Graph graph = b.Build({b.Add(Op::kSoftmax, {x})});
  graph.nodes.front().origins = {1};
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, MakeInterpreter(graph));
  ASSERT_OK_AND_ASSIGN(const std::vector<KernelTime> kernels, Profile(interpreter));
  EXPECT_THAT(kernels, ElementsAre(Field(&KernelTime::name, "SOFTMAX 1 (TRANSPOSE)"),
                                   Field(&KernelTime::name, "SOFTMAX 1 (SOFTMAX)")));
}

}  // namespace
}  // namespace baton::test
