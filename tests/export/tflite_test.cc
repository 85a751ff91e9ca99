// RunOp takes each operator through a file. These tests are of what it cannot build or see.
#include "export/tflite.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "graph/ops/elementwise.h"
#include "graph/ops/random.h"
#include "import/import.h"
#include "schema/tflite_generated.h"
#include "tests/support/random.h"
#include "tests/support/recurrence.h"
#include "tests/support/run_op.h"
#include "tests/support/runner.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

using ::testing::ElementsAreArray;

Result<Graph> Reimport(const Graph& graph) {
  BATON_ASSIGN_OR_RETURN(const SharedBytes file, ExportTflite(graph));
  BATON_ASSIGN_OR_RETURN(Module module, Import(file, "the export"));
  return std::move(module.graphs.front());
}

// The second run shows that state is carried over.
void ExpectSameBytesFromTwoRuns(Graph graph, Random& random) {
  TensorTable tensors = MakeTensorTable(graph);
  ASSERT_THAT(InferGraph(graph, tensors), IsOk());
  for (size_t id = 0; id < tensors.size(); ++id) graph.tensors[id].shape = tensors[id].shape;
  const InterpreterOptions options = {.delegates = {ReferenceDelegate()}, .threads = 1};
  ASSERT_OK_AND_ASSIGN(Interpreter original, MakeInterpreter(graph, options));
  ASSERT_OK_AND_ASSIGN(const Model model, ExportAndLoad(graph));
  ASSERT_OK_AND_ASSIGN(Interpreter exported, Interpreter::Create(model, options));
  for (int run = 0; run < 2; ++run) {
    for (int i = 0; i < original.input_count(); ++i) {
      const Tensor input = original.input(i);
      random.Fill(input.bytes());
      if (input.type() == DataType::kFloat32) random.Fill(input.data<float>(), 1);
      SetInput(exported, i, input.type(), input.bytes());
    }
    ASSERT_THAT(original.Invoke(), IsOk());
    ASSERT_THAT(exported.Invoke(), IsOk());
    for (int i = 0; i < original.output_count(); ++i) {
      EXPECT_TRUE(std::ranges::equal(exported.output(i).bytes(), original.output(i).bytes()))
          << "output " << i << " of run " << run;
    }
  }
}

TEST(ExportTflite, KeepsTheResultsOfRecurrentLayers) {
  ForEachSeed(60, [](Random& random) {
    GraphBuilder builder;
    const RandomRecurrence layer(
        random, random.Pick({Precision::kFloat, Precision::kHybrid, Precision::kInteger}), 8,
        builder);
    ExpectSameBytesFromTwoRuns(builder.Build(layer.outputs), random);
  });
}

TEST(ExportTflite, KeepsTheDrawsOfASeededGenerator) {
  GraphBuilder builder;
  const TensorId output = builder.Add(
      Op::kRandomUniform, {builder.Indices({5}), builder.Variable({}, {DataType::kUint64})},
      RandomAttributes{.key = 7, .stream = static_cast<uint64_t>(-3)}, {});
  Random random(1);
  ExpectSameBytesFromTwoRuns(builder.Build({output}), random);
}

TEST(ExportTflite, KeepsAnActivationThatTfliteHasNoNameFor) {
  for (const Encoding& encoding : RealEncodings()) {
    const Array input = Reals(encoding, {3}, {-2, 0.5, 2});
    EXPECT_THAT(RunOp(Op::kAdd, {input, input}, ArithmeticAttributes{{.min = -3, .max = 2.5}}),
                Gives(Reals(encoding, {3}, {-3, 1, 2.5})));
    EXPECT_THAT(RunOp(Op::kAdd, {input, input}, ArithmeticAttributes{{.max = 0}}),
                Gives(Reals(encoding, {3}, {-4, 0, 0})));
  }
}

TEST(ExportTflite, KeepsStrings) {
  static constexpr std::string_view kWords[] = {"one", "", "three"};
  GraphBuilder builder;
  const TensorId words =
      builder.Constant({3}, {DataType::kString}, std::as_bytes(std::span(kWords)));
  ASSERT_OK_AND_ASSIGN(const Graph graph, Reimport(builder.Build({words})));
  const TensorTable tensors = MakeTensorTable(graph);
  EXPECT_THAT(tensors[graph.outputs[0]].values<std::string_view>(), ElementsAreArray(kWords));
}

TEST(ExportTflite, KeepsNamesAndLeavesOutUnusedTensors) {
  GraphBuilder builder;
  builder.Constant<float>({1}, {1});
  const TensorId first = builder.Input({2});
  const TensorId second = builder.Input({2});
  ASSERT_OK_AND_ASSIGN(const Graph graph,
                       Reimport(builder.Build({builder.Add(Op::kSub, {second, first})})));
  ASSERT_EQ(graph.tensors.size(), 3U);
  EXPECT_EQ(graph.tensors[graph.inputs[0]].name, "t1");
  EXPECT_EQ(graph.tensors[graph.inputs[1]].name, "t2");
  EXPECT_EQ(graph.tensors[graph.outputs[0]].name, "t3");
}

// Otherwise TFLite refuses a SLICE whose size turns out not to be the declared one.
TEST(ExportTflite, KeepsDimensionsOpen) {
  GraphBuilder builder;
  const TensorId open = builder.Input({1, 3});
  Graph original = builder.Build({open, builder.Input({1, 3})});
  original.tensors[open].has_open_dimensions = true;
  ASSERT_OK_AND_ASSIGN(const Graph graph, Reimport(original));
  EXPECT_TRUE(graph.tensors[graph.inputs[0]].has_open_dimensions);
  EXPECT_FALSE(graph.tensors[graph.inputs[1]].has_open_dimensions);
}

TEST(ExportTflite, AlignsEveryConstant) {
  GraphBuilder builder;
  std::vector<TensorId> constants;
  for (int size = 1; size < 9; ++size) {
    constants.push_back(builder.Constant({size}, std::vector<int8_t>(size)));
  }
  ASSERT_OK_AND_ASSIGN(const SharedBytes file, ExportTflite(builder.Build(constants)));
  const auto& buffers = *tflite::wire::GetModel(file.data())->buffers();
  ASSERT_EQ(buffers.size(), 9U);
  for (int i = 1; i < 9; ++i) {
    const auto* data = reinterpret_cast<const std::byte*>(buffers[i]->data()->data());
    EXPECT_EQ((data - file.data()) % 16, 0) << "buffer " << i;
  }
}

TEST(ExportTflite, NamesANodeThatItCannotWrite) {
  GraphBuilder builder;
  const TensorId output = builder.Add(Op::kWhile, {builder.Input({1})});
  EXPECT_THAT(
      ExportTflite(builder.Build({output})).status(),
      FailsWith(StatusCode::kUnimplemented, "node 0 WHILE \"t1\": Baton cannot export control"));
}

}  // namespace
}  // namespace baton::test
