// Diff on random graphs: it must be quiet about rounding, and must find a planted fault.

#include <bit>
#include <cmath>

#include "inspect/elements.h"
#include "tests/diagnosis/faults.h"
#include "tests/support/random_graph.h"

namespace baton::test {
namespace {

// As a GPU does: floats keep 11 bits, and some quantized results round the other way.
void RoundDifferently(const TensorView& tensor) {
  const Elements stored = Elements(tensor).Stored();
  for (int64_t i = 0; i < stored.size(); ++i) {
    if (stored.integral()) {
      if (i % 37 == 5) stored.Set(i, stored.Get(i) + (i % 2 == 0 ? 1 : -1));
    } else {
      float& x = tensor.as<float>()[i];
      x = std::bit_cast<float>((std::bit_cast<uint32_t>(x) + 0x1000) & ~0x1fffU);
    }
  }
}

// Moves the first element by a twentieth of the largest magnitude, and by three steps at least.
void Spoil(const TensorView& tensor) {
  const Elements stored = Elements(tensor).Stored();
  double error = stored.integral() ? 3 : 0.01;
  for (int64_t i = 0; i < stored.size(); ++i) error = std::max(error, std::abs(stored.Get(i)) / 20);
  const double x = stored.Get(0);
  stored.Set(0, x > 20 ? x - error : x + error);
}

TEST(DiffProperty, RaisesNoAlarmAboutTheCpuOrACoarserRounding) {
  ForEachSeed(40, [](Random& random) {
    Sketch sketch(random);
    const Graph graph = sketch.Build(GrowRandomGraph(sketch, random.Int(2, 14)));
    SCOPED_TRACE(Describe(graph));
    const auto coarse = [](const Graph& /*partition*/, const Operands& node) {
      RoundDifferently(node.output());
      return Status();
    };
    const Delegate mock = Mock({.precision = Precision::kFloat16,
                                .after_node = coarse,
                                .nodes_per_kernel = random.Int(1, 3)});
    for (const Delegate& delegate : {CpuDelegate(), mock}) {
      ASSERT_OK_AND_ASSIGN(Interpreter interpreter, MakeInterpreter(graph, {{delegate}, 1}));
      ASSERT_OK_AND_ASSIGN(const DiffReport report, Diff(interpreter));
      for (const Difference& difference : report.differences)
        ADD_FAILURE() << difference.description;
      EXPECT_GT(report.checked_nodes, 0);
    }
  });
}

TEST(DiffProperty, FindsOneWrongElementOfAnyNode) {
  ForEachSeed(40, [](Random& random) {
    Sketch sketch(random);
    const Graph graph = sketch.Build(GrowRandomGraph(sketch, random.Int(2, 14)));
    SCOPED_TRACE(Describe(graph));
    const int wrong = random.Int(0, std::ssize(graph.nodes) - 1);
    const auto spoil = [](const Graph& /*partition*/, const Operands& node) {
      Spoil(node.output());
    };
    ASSERT_OK_AND_ASSIGN(Interpreter interpreter,
                         MakeInterpreter(graph, {{Mock({.after_node = At(wrong, spoil)})}, 1}));
    ASSERT_OK_AND_ASSIGN(const DiffReport report, Diff(interpreter));
    ASSERT_EQ(report.differences.size(), 1);
    EXPECT_THAT(report.differences.front().nodes, ElementsAre(wrong));
  });
}

}  // namespace
}  // namespace baton::test
