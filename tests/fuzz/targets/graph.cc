// Graphs that look valid, with hostile shapes, types, options and data, on every backend.

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <utility>

#include "base/as_text.h"
#include "base/text.h"
#include "runtime/model_impl.h"
#include "tests/fuzz/backends.h"
#include "tests/fuzz/exercise.h"
#include "tests/fuzz/recipe_mutations.h"
#include "tests/support/sketch.h"

namespace baton::fuzz {
namespace {

Patterns InputPatterns(const test::GraphRecipe& graph) {
  Patterns patterns;
  for (const test::TensorRecipe& tensor : graph.tensors) {
    if (tensor.role == test::TensorRecipe::Role::kInput) patterns.push_back(tensor.pattern);
  }
  return patterns;
}

// Whether the rounding rule promises the same bytes from the reference and the tuned kernels.
bool IsAllIntegers(const Module& module) {
  return std::ranges::all_of(module.graphs, [](const Graph& graph) {
    return std::ranges::none_of(
        graph.tensors, [](const TensorInfo& tensor) { return tensor.type == DataType::kFloat32; });
  });
}

struct FieldPrinter final : test::FieldVisitor {
  void Integer(int64_t& value) override { out << " " << value; }
  void Real(double& value) override { out << " " << value; }
  std::ostringstream out;
};

std::string DescribeNumbers(test::GraphRecipe graph) {
  FieldPrinter printer;
  std::ostringstream& out = printer.out;
  for (test::NodeRecipe& node : graph.nodes) {
    out << "options";
    VisitFields(printer, node.attributes);
    out << "\n";
  }
  const auto list = [&](std::string_view name, const auto& numbers) {
    if (!numbers.empty()) out << " " << name;
    for (size_t i = 0; i < std::min<size_t>(numbers.size(), 8); ++i) out << " " << numbers[i];
  };
  for (size_t id = 0; id < graph.tensors.size(); ++id) {
    out << "t" << id;
    list("scales", graph.tensors[id].quantization.scales);
    list("zero points", graph.tensors[id].quantization.zero_points);
    list("elements", graph.tensors[id].pattern);
    out << "\n";
  }
  return out.str();
}

}  // namespace

void Try(std::span<const std::byte> input, Random& random) {
  const test::Recipe recipe = test::DecodeRecipe(AsText(input));
  const TightLimits limits;
  const Result<Module> module = test::Cook(recipe);
  if (!module.ok() || module->graphs.empty()) return;
  if (std::getenv("BATON_FUZZ_DESCRIBE") != nullptr) {
    for (size_t i = 0; i < recipe.size(); ++i) {
      std::cerr << test::Describe(module->graphs[i]) << "\n" << DescribeNumbers(recipe[i]);
    }
  }
  const Result<Model> model = Model::Impl::Create(*module);
  if (!model.ok()) return;

  const Patterns patterns = InputPatterns(recipe.front());
  const auto run_on = [&](const Delegate& delegate) -> Result<std::optional<std::string>> {
    Result<Interpreter> interpreter = Interpreter::Create(*model, {{delegate}, 1});
    if (!interpreter.ok()) return interpreter.status();
    return RunAndRead(*interpreter, patterns, random);
  };
  const auto expected = run_on(ReferenceDelegate());
  if (expected.status().code() == StatusCode::kInvalidArgument) return;

  std::vector delegates = {AnyCpu(random), AnyHtp(random), AnyGpu(random)};
  // A plugin's memory is outside the limit, so it gets only shapes that have fitted in that.
  if (expected.ok()) delegates.push_back(ExamplePlugin());
  for (const Delegate& delegate : delegates) {
    const auto actual = run_on(delegate);
    if (!expected.ok()) continue;
    if (!actual.ok() && actual.status().code() != StatusCode::kResourceExhausted) {
      Fail(Text(delegate->name(), " does not load it: ", actual.status().message()));
    }
    if (delegate == delegates.front() && actual.ok() && *expected && *actual &&
        *expected != *actual && IsAllIntegers(*module)) {
      Fail(Text(delegate->description(), " differs from the reference"));
    }
  }
  if (random.OneIn(4)) Exercise(*model, {delegates[random.Int(0, 2)]}, random);
}

void Mutate(std::string& input, std::string_view other, Random& random) {
  test::Recipe recipe = test::DecodeRecipe(input);
  MutateRecipe(recipe, test::DecodeRecipe(other), random);
  input = test::Encode(std::move(recipe));
}

}  // namespace baton::fuzz
