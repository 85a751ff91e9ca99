#include "tests/support/runner.h"

#include <algorithm>
#include <utility>

#include <gtest/gtest.h>

#include "base/errors.h"
#include "runtime/model_impl.h"
#include "tests/support/recipe.h"
#include "tests/support/seeds.h"

namespace baton::test {
namespace {

void OfferGraphs(const Module& module) {
  const auto is_small = [](const Graph& graph) { return graph.tensors.size() <= 100; };
  if (module.graphs.size() <= 8 && std::ranges::all_of(module.graphs, is_small)) {
    OfferSeed("graph", Encode(RecipeOf(module)));
  }
}

}  // namespace

Result<Model> MakeModel(Graph graph) { return MakeModel(Module{.graphs = {std::move(graph)}}); }

Result<Model> MakeModel(Module module) {
  if (WantsSeeds()) OfferGraphs(module);
  return Model::Impl::Create(std::move(module));
}

Result<Interpreter> MakeInterpreter(Graph graph, const InterpreterOptions& options) {
  BATON_ASSIGN_OR_RETURN(const Model model, MakeModel(std::move(graph)));
  return Interpreter::Create(model, options);
}

void SetInput(Interpreter& interpreter, int index, DataType type,
              std::span<const std::byte> bytes) {
  const Tensor input = interpreter.input(index);
  ASSERT_TRUE(input) << "there is no input " << index;
  ASSERT_EQ(Name(input.type()), Name(type)) << "input " << index;
  ASSERT_EQ(input.bytes().size(), bytes.size()) << "input " << index;
  std::ranges::copy(bytes, input.bytes().begin());
}

std::span<const std::byte> BytesOf(const Tensor& tensor, DataType type) {
  if (tensor && tensor.type() == type) return tensor.bytes();
  ADD_FAILURE() << "wanted " << Name(type) << " but found "
                << (tensor ? Name(tensor.type()) : "no tensor");
  return {};
}

}  // namespace baton::test
