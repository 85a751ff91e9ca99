#include <algorithm>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "baton/interpreter.h"
#include "import/import.h"
#include "passes/passes.h"
#include "schema/executorch_generated.h"
#include "tests/executorch/programs.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace baton::test {
namespace {

namespace wire = executorch::wire;
using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Not;

constexpr StatusCode kInvalid = StatusCode::kInvalidArgument;
constexpr StatusCode kLacking = StatusCode::kUnimplemented;

std::string BytesOf(std::string_view name) { return ReadFile(ProgramPath(name)); }

Result<Model> LoadBytes(const std::string& bytes, const ModelOptions& options = {}) {
  return Model::FromBuffer(std::as_bytes(std::span(bytes)), options);
}

Result<Module> ImportBytes(const std::string& bytes) {
  return Import(SharedBytes(std::as_bytes(std::span(bytes)), nullptr), "the program");
}

Result<Interpreter> Start(std::string_view name) {
  BATON_ASSIGN_OR_RETURN(const Model model, Model::FromFile(ProgramPath(name)));
  return Interpreter::Create(model, {.threads = 1});
}

std::string Replaced(std::string bytes, std::string_view text, std::string_view other) {
  return bytes.replace(bytes.find(text), text.size(), other);
}

// A program as older versions wrote them, which returns a constant that lies in its FlatBuffer.
std::string WriteOldProgram(uint32_t version, const std::vector<const char*>& backends = {}) {
  flatbuffers::FlatBufferBuilder b;
  const std::vector<int> sizes = {2};
  const std::vector<int> outputs = {0};
  const std::vector<uint8_t> order = {0};
  const std::vector<uint8_t> elements = {7, 9};
  const auto tensor = wire::CreateTensorDirect(b, 0, 0, &sizes, &order, 1);
  const std::vector slots = {wire::CreateSlot(b, wire::Content::Tensor, tensor.Union())};
  const std::vector chains = {wire::CreateChain(b)};
  std::vector<flatbuffers::Offset<wire::Delegate>> delegates;
  for (const char* backend : backends) delegates.push_back(wire::CreateDelegateDirect(b, backend));
  const std::vector methods = {
      wire::CreateMethodDirect(b, "forward", &slots, {}, &outputs, &chains, {}, &delegates)};
  const std::vector constants = {wire::CreateBytes(b), wire::CreateBytesDirect(b, &elements)};
  wire::FinishProgramBuffer(b, wire::CreateProgramDirect(b, version, &methods, &constants));
  return {reinterpret_cast<const char*>(b.GetBufferPointer()), b.GetSize()};
}

TEST(ExecuTorch, NamesNodesAsPyTorchDoes) {
  const std::string bytes = BytesOf("network.pte");
  ASSERT_OK_AND_ASSIGN(const Module module, ImportBytes(bytes));
  std::vector<std::string> names;
  for (const FileNode& node : module.graphs[0].file->nodes) names.push_back(node.op);
  EXPECT_THAT(names,
              ElementsAre("aten.convolution.out", "aten._native_batch_norm_legit_no_training.out",
                          "aten.hardtanh.out", "aten.max_pool2d_with_indices.out",
                          "aten.permute_copy.out", "memory.view", "aten.addmm.out"));
}

TEST(ExecuTorch, ReadsALinearLayersWeightsWhereTheyLie) {
  const std::string bytes = BytesOf("network.pte");
  ASSERT_OK_AND_ASSIGN(const Module module, ImportBytes(bytes));
  const Graph& graph = module.graphs[0];
  const auto layer = std::ranges::find(graph.nodes, Op::kFullyConnected, &Node::op);
  ASSERT_NE(layer, graph.nodes.end());
  const void* weights = graph.tensors[layer->inputs[1]].constant.value().data();
  EXPECT_GT(weights, bytes.data());
  EXPECT_LT(weights, bytes.data() + bytes.size());
}

TEST(ExecuTorch, MakesAHybridLayerOfADynamicallyQuantizedOne) {
  const std::string bytes = BytesOf("dynamic_linear.pte");
  ASSERT_OK_AND_ASSIGN(const Module module, ImportBytes(bytes));
  ASSERT_EQ(module.graphs.size(), 2U);
  for (const Graph& graph : module.graphs) {
    const auto layer = std::ranges::find(graph.nodes, Op::kFullyConnected, &Node::op);
    ASSERT_NE(layer, graph.nodes.end());
    EXPECT_EQ(graph.tensors[layer->inputs[1]].type, DataType::kInt8);
    EXPECT_EQ(layer->origins.size(), 4U);
  }
}

TEST(ExecuTorch, PutsTogetherWhatExportSpellsOut) {
  const std::string bytes = BytesOf("spelled_out.pte");
  ASSERT_OK_AND_ASSIGN(Module module, ImportBytes(bytes));
  ASSERT_THAT(RemoveUnusedNodes(module.graphs[0]), IsOk());
  std::vector<Op> ops;
  for (const Node& node : module.graphs[0].nodes) ops.push_back(node.op);
  EXPECT_THAT(ops, AllOf(Contains(Op::kRelu6), Contains(Op::kReduceMax).Times(1),
                         Not(Contains(Op::kReduceAny)), Not(Contains(Op::kGather))));
}

TEST(ExecuTorch, KnowsTheShapeOfAWindowBeforeItsPosition) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Start("window.pte"));
  EXPECT_THAT(interpreter.output(0).shape(), ElementsAre(2));
}

TEST(ExecuTorch, StartsWithForwardAndOffersEveryMethod) {
  ASSERT_OK_AND_ASSIGN(const Model model, Model::FromFile(ProgramPath("methods.pte")));
  EXPECT_THAT(model.signatures(), AllOf(Contains("encode"), Contains("get_max_seq_len")));
  EXPECT_FALSE(model.has_state());
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Interpreter::Create(model));
  EXPECT_THAT(interpreter.input(0).shape(), ElementsAre(3));
  ASSERT_THAT(interpreter.SelectSignature("get_name"), IsOk());
  ASSERT_THAT(interpreter.Invoke(), IsOk());
  EXPECT_THAT(interpreter.output(0).data<std::string_view>(), ElementsAre("tiny"));
}

TEST(ExecuTorch, RefusesShapesBeyondTheProgramsBounds) {
  ASSERT_OK_AND_ASSIGN(Interpreter bounded, Start("dynamic_shapes.pte"));
  EXPECT_THAT(bounded.input(0).shape(), ElementsAre(1, 8, 2));
  EXPECT_THAT(bounded.Resize({{0, {1, 9, 2}}}), FailsWith(kInvalid, "at most 8"));
  ASSERT_OK_AND_ASSIGN(Interpreter fixed, Start("network.pte"));
  EXPECT_THAT(fixed.Resize({{0, {1, 2, 2, 2}}}), FailsWith(kInvalid, "takes [1,2,4,4]"));
}

TEST(ExecuTorch, DrawsOtherNumbersForEachNodeAndRun) {
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Start("random.pte"));
  std::set<float> uniform;
  for (int run = 0; run < 2; ++run) {
    ASSERT_THAT(interpreter.Invoke(), IsOk());
    for (int output : {0, 1}) {
      for (float number : interpreter.output(output).data<float>()) uniform.insert(number);
    }
  }
  EXPECT_EQ(uniform.size(), 4U * 64);
  EXPECT_THAT(uniform, Each(AllOf(testing::Ge(0), testing::Lt(1))));
  EXPECT_THAT(interpreter.output(2).data<float>(), Contains(testing::Lt(-1)));
  EXPECT_THAT(interpreter.output(3).data<int64_t>(), testing::UnorderedElementsAre(0, 1, 2, 3, 4));
}

TEST(ExecuTorch, ReadsTheConstantsOfOlderPrograms) {
  const std::string bytes = WriteOldProgram(0);
  ASSERT_OK_AND_ASSIGN(const Model model, LoadBytes(bytes));
  ASSERT_OK_AND_ASSIGN(Interpreter interpreter, Interpreter::Create(model));
  ASSERT_THAT(interpreter.Invoke(), IsOk());
  EXPECT_THAT(interpreter.output(0).data<uint8_t>(), ElementsAre(7, 9));
}

TEST(ExecuTorch, RefusesOtherVersions) {
  EXPECT_THAT(LoadBytes(WriteOldProgram(1)), FailsWith(kLacking, "schema version 1"));
  EXPECT_THAT(LoadBytes(Replaced(WriteOldProgram(0), "ET12", "ET13")),
              FailsWith(kLacking, "the format \"ET13\""));
}

TEST(ExecuTorch, NamesOtherBackendsAndSaysHowToExportWithoutThem) {
  EXPECT_THAT(LoadBytes(WriteOldProgram(0, {"QnnBackend", "XnnpackBackend", "CoreMLBackend"})),
              AllOf(FailsWith(kLacking, "lowered to CoreMLBackend and QnnBackend,"),
                    FailsWith(kLacking, "to_edge(program)")));
}

TEST(ExecuTorch, ListsAllTheOperatorsThatItLacks) {
  const std::string bytes = Replaced(BytesOf("network.pte"), "aten::addmm", "mine::addmm");
  EXPECT_THAT(LoadBytes(Replaced(bytes, "hardtanh", "softtanh")),
              FailsWith(kLacking, "aten.softtanh.out (1 node), mine.addmm.out (1 node)"));
}

TEST(ExecuTorch, RefusesLoops) {
  EXPECT_THAT(Start("loop.pte").status(), FailsWith(kLacking, "without map and scan"));
}

TEST(ExecuTorch, FindsExternalWeightsOrNamesThem) {
  const std::string program = BytesOf("external_weights.pte");
  const TemporaryFolder folder;
  const ModelOptions options = {.data_directory = folder.Path("")};
  EXPECT_THAT(LoadBytes(program, options), FailsWith(kInvalid, "\"0.weight\" lie in a .ptd file"));

  std::string data = BytesOf("external_weights.ptd");
  folder.Write("first.ptd", data);
  folder.Write("second.ptd", data);
  EXPECT_THAT(LoadBytes(program, options), IsOk());
  data.back() ^= 1;
  folder.Write("second.ptd", data);
  EXPECT_THAT(LoadBytes(program, options),
              FailsWith(kInvalid, "second.ptd: another file has different data"));
  folder.Write("second.ptd", data.substr(0, data.size() / 2));
  EXPECT_THAT(LoadBytes(program, options),
              FailsWith(kInvalid, "second.ptd: the file is truncated"));
}

TEST(ExecuTorch, OpensNoDataFileThatItDoesNotNeed) {
  const TemporaryFolder folder;
  folder.Write("other.ptd", "not a data file");
  for (const char* name : {"network.pte", "xnnpack_network.pte"}) {
    EXPECT_THAT(LoadBytes(BytesOf(name), {.data_directory = folder.Path("")}), IsOk()) << name;
  }
}

// A program that makes a tensor of a string in each of its `moves`, and then clones that.
std::string WriteCloneOfAString(const std::string& text, int moves) {
  flatbuffers::FlatBufferBuilder b;
  const auto string = wire::CreateStringDirect(b, text.c_str());
  const auto none = wire::CreateSlot(b, wire::Content::Null, wire::CreateNull(b).Union());
  const std::vector slots = {wire::CreateSlot(b, wire::Content::String, string.Union()), none,
                             none};
  const std::vector<int> operands = {2, 1, 2, 2};
  std::vector instructions(
      moves, wire::CreateInstruction(b, wire::Action::Move, wire::CreateMove(b, 0, 2).Union()));
  instructions.push_back(wire::CreateInstruction(
      b, wire::Action::KernelCall, wire::CreateKernelCallDirect(b, 0, &operands).Union()));
  const std::vector chains = {wire::CreateChainDirect(b, &instructions)};
  const std::vector operators = {wire::CreateOperatorDirect(b, "aten::clone", "out")};
  const std::vector<int> outputs = {2};
  const std::vector methods = {
      wire::CreateMethodDirect(b, "forward", &slots, {}, &outputs, &chains, &operators)};
  wire::FinishProgramBuffer(b, wire::CreateProgramDirect(b, 0, &methods));
  return {reinterpret_cast<const char*>(b.GetBufferPointer()), b.GetSize()};
}

TEST(ExecuTorch, RefusesAStringAsAnOperand) {
  EXPECT_THAT(LoadBytes(WriteCloneOfAString("text", 1)), FailsWith(kInvalid, "is a string"));
}

TEST(ExecuTorch, CountsEachCopyOfAString) {
  EXPECT_THAT(LoadBytes(WriteCloneOfAString(std::string(100000, 'a'), 1000)),
              FailsWith(StatusCode::kResourceExhausted, "256 times its size"));
}

TEST(ExecuTorch, RefusesEveryTruncation) {
  const std::string whole = BytesOf("network.pte");
  for (size_t size = 0; size < whole.size(); ++size) {
    ASSERT_THAT(LoadBytes(whole.substr(0, size)).status(), Not(IsOk())) << size;
  }
}

// Whatever loads must also run, or fail with a reason.
TEST(ExecuTorch, SurvivesDamagedPrograms) {
  constexpr int kTries = 20;
  for (const std::string& name : ProgramsWith(".pte")) {
    const std::string whole = BytesOf(name + ".pte");
    for (int seed = 0; seed < kTries; ++seed) {
      SCOPED_TRACE(Text(name, ", seed ", seed));
      std::mt19937 random(seed);
      std::string bytes = whole;
      // Most bytes are 0, and a change to one of those seldom gets past the FlatBuffer's verifier.
      const size_t at =
          std::min(bytes.find_first_not_of('\0', random() % bytes.size()), bytes.size() - 1);
      bytes[at] ^= static_cast<char>(1 << random() % 8);
      const Result<Model> model = LoadBytes(bytes);
      Result<Interpreter> interpreter =
          model.ok() ? Interpreter::Create(*model, {.threads = 1}) : model.status();
      const Status status = interpreter.ok() ? interpreter->Invoke() : interpreter.status();
      ASSERT_EQ(status.ok(), status.message().empty());
    }
  }
}

}  // namespace
}  // namespace baton::test
