#include "tests/passes/traced_fixture.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "baton/delegate.h"
#include "graph/ops/convolution.h"
#include "runtime/model_impl.h"
#include "tests/support/runner.h"
#include "tests/support/sketch.h"

namespace baton::test {
namespace {

struct Output {
  std::vector<int64_t> shape;
  std::vector<float> elements;
};

std::vector<Output> RunOn(const Model& model, const std::vector<Shape>& shapes, Random random) {
  Result<Interpreter> interpreter =
      Interpreter::Create(model, {.delegates = {ReferenceDelegate()}});
  std::vector<InputShape> sizes;
  for (const Shape& shape : shapes) {
    sizes.push_back({static_cast<int>(sizes.size()), {shape.begin(), shape.end()}});
  }
  Status status = interpreter.ok() ? interpreter->Resize(sizes) : interpreter.status();
  for (int i = 0; status.ok() && i < interpreter->input_count(); ++i) {
    random.Fill(interpreter->input(i).data<float>(), 2);
  }
  if (status.ok()) status = interpreter->Invoke();
  EXPECT_TRUE(status.ok()) << status.message();
  std::vector<Output> outputs;
  for (int i = 0; status.ok() && i < interpreter->output_count(); ++i) {
    const std::span shape = interpreter->output(i).shape();
    outputs.push_back({{shape.begin(), shape.end()}, GetOutput(*interpreter, i)});
  }
  return outputs;
}

}  // namespace

ir::Value Traced::Input(const Shape& shape, bool open_batch) {
  Shape outline = shapes_.emplace_back(shape);
  if (open_batch) outline[0] = ir::kOpen;
  return transcript_.AddInput({}, outline);
}

ir::Value Traced::Reals(const Shape& shape, float low, float high) {
  std::vector<float> elements(shape.elements());
  for (float& element : elements) element = random_.Real(low, high);
  return builder().Constant(shape, elements);
}

ir::Value Traced::Convolve(ir::Value x, int64_t outputs, ir::Value filter, ir::Value bias) {
  if (!filter) filter = Reals({outputs, x.FixedSize(1), 3, 3}, -0.3F, 0.3F);
  const ir::Value y =
      builder().Emit(Op::kConv2D, {MoveAxis(x, 1, -1), MoveAxis(filter, 1, -1), bias},
                     ConvAttributes{.padding = Padding::kSame});
  return MoveAxis(y, -1, 1);
}

Graph Traced::Check(const std::vector<ir::Value>& outputs, double tolerance) {
  transcript_.SetOutputs(outputs);
  const Result<Graph> graph = std::move(transcript_).Finish();
  EXPECT_TRUE(graph.ok()) << graph.status().message();
  if (!graph.ok()) return {};
  const Result<Model> plain = MakeModel(Module{.graphs = {*graph}});
  const Result<Model> passed = MakeModel(Module{.graphs = {*graph}, .is_traced = true});
  EXPECT_TRUE(plain.ok() && passed.ok()) << plain.status().message() << passed.status().message();
  if (!plain.ok() || !passed.ok()) return {};

  const Graph& result = Model::Impl::Of(*passed).module.graphs.front();
  const std::vector<Output> before = RunOn(*plain, shapes_, random_);
  const std::vector<Output> after = RunOn(*passed, shapes_, random_);
  for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    EXPECT_EQ(after[i].shape, before[i].shape);
    const auto near = [&](float a, float b) {
      return std::abs(a - b) <= tolerance * std::max(1.0F, std::abs(b) / 16);
    };
    EXPECT_TRUE(std::ranges::equal(after[i].elements, before[i].elements, near))
        << "output " << i << " of\n"
        << Describe(*graph) << "became\n"
        << Describe(result);
  }
  return result;
}

std::vector<Op> OpsOf(const Graph& graph) {
  std::vector<Op> ops;
  for (const Node& node : graph.nodes) ops.push_back(node.op);
  return ops;
}

}  // namespace baton::test
