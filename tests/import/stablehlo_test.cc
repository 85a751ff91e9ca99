#include "graph/ops/stablehlo.h"

#include "tests/import/fixture.h"

namespace baton::test {
namespace {

using ::testing::FieldsAre;

class StablehloOptions : public TfliteTest {
 protected:
  template <typename Options>
  Options& AddNode(Builtin op) {
    file.Output(file.Add(op, {file.Input({2, 3})}));
    wire::BuiltinOptions2Union& options = file.subgraph().operators.back()->builtin_options_2;
    options.Set(Options());
    return *static_cast<Options*>(options.value);
  }

  template <typename T>
  Result<T> Imported() const {
    BATON_ASSIGN_OR_RETURN(const Graph graph, ImportGraph());
    return graph.nodes.back().attributes<T>();
  }
};

TEST_F(StablehloOptions, ReadsPad) {
  auto& options = AddNode<wire::StablehloPadOptionsT>(Builtin::STABLEHLO_PAD);
  options.edge_padding_low = {1, -2};
  options.edge_padding_high = {3, 4};
  options.interior_padding = {5, 6};
  EXPECT_THAT(Imported<StablehloPadAttributes>(),
              IsOkAnd(FieldsAre(Shape{1, -2}, Shape{3, 4}, Shape{5, 6})));
  options.interior_padding.resize(9);
  EXPECT_THAT(ImportGraph().status(), FailsWith(StatusCode::kResourceExhausted, "9 axes"));
}

TEST_F(StablehloOptions, ReadsGather) {
  auto& options = AddNode<wire::StablehloGatherOptionsT>(Builtin::STABLEHLO_GATHER);
  options.offset_dims = {1};
  options.collapsed_slice_dims = {2};
  options.start_index_map = {3};
  options.index_vector_dim = 4;
  options.slice_sizes = {5, 6};
  EXPECT_THAT(
      Imported<SliceStackAttributes>(),
      IsOkAnd(FieldsAre(Shape{1}, Shape{2}, Shape{3}, 4, Shape{5, 6}, std::nullopt, false)));
}

TEST_F(StablehloOptions, ReadsScatterAndRecognizesItsBody) {
  auto& options = AddNode<wire::StablehloScatterOptionsT>(Builtin::STABLEHLO_SCATTER);
  options.update_window_dims = {1};
  options.inserted_window_dims = {2};
  options.scatter_dims_to_operand_dims = {3};
  options.index_vector_dim = 4;
  options.update_computation_subgraph_index = 1;
  EXPECT_THAT(ImportGraph().status(), FailsWith(StatusCode::kInvalidArgument, "subgraph 1"));

  file.StartSubgraph();
  const TensorId old = file.Input({});
  const TensorId update = file.Input({});
  file.Output(update);
  EXPECT_THAT(Imported<SliceStackAttributes>(),
              IsOkAnd(FieldsAre(Shape{1}, Shape{2}, Shape{3}, 4, Shape(), std::nullopt, false)));
  file.subgraph().outputs = {old};
  EXPECT_THAT(ImportGraph().status(), FailsWith(StatusCode::kUnimplemented, "body"));
  file.subgraph().outputs = {file.Add(Builtin::STABLEHLO_MAXIMUM, {old, update})};
  EXPECT_EQ(Imported<SliceStackAttributes>()->function, Combiner::kMaximum);
}

}  // namespace
}  // namespace baton::test
