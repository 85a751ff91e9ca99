// How files are read: tensors, external data, and what is said about bad ones.

#include <random>

#include <gtest/gtest.h>

#include "baton/model.h"
#include "runtime/model_impl.h"
#include "tests/onnx/fixture.h"
#include "tests/onnx/writer.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace baton::test::wire {
namespace {

using enum StatusCode;

// Gives the tensor "w" as float32.
std::string Showing(const Fields& graph) {
  return File(graph + Apply("Cast", {"w"}, {"y"}, Int("to", kFloat)) + Output("y"));
}

Fields Sparse(const Dims& index_dims, const std::vector<int64_t>& indices) {
  return Bytes(15, Bytes(1, Head("w", kFloat, {2}) + Real(4, 5) + Real(4, 7)) +
                       Bytes(2, Head("", kInt64, index_dims) + Packed(7, indices)) +
                       Numbers(3, {2, 2}));
}

TEST(OnnxFile, ReadsEveryEncodingOfATensor) {
  const auto pair = [](Type type, const Fields& elements) {
    return Initializer(Head("w", type, {2}) + elements);
  };
  const std::pair<Fields, Data> cases[] = {
      {pair(kFloat, Bytes(9, Raw<float>({1, -2}))), Reals({2}, {1, -2})},
      {pair(kFloat, Bytes(4, Raw<float>({1, -2}))), Reals({2}, {1, -2})},
      {pair(kFloat, Real(4, 1) + Bytes(4, Raw<float>({-2}))), Reals({2}, {1, -2})},
      {pair(kDouble, Bytes(10, Raw<double>({1, -2}))), Reals({2}, {1, -2})},
      {pair(kInt8, Packed(5, {1, -2})), Reals({2}, {1, -2})},
      {pair(kInt64, Numbers(7, {1, -2})), Reals({2}, {1, -2})},
      {pair(kHalf, Packed(5, {0x3c00, 0xc000})), Reals({2}, {1, -2})},
      {pair(kInt4, Packed(5, {0xe1})), Reals({2}, {1, -2})},
      {pair(kBool, Bytes(9, Raw<uint8_t>({7, 0}))), Reals({2}, {1, 0})},
      {Initializer(Head("w", kFloat, {0})), Reals({0}, {})},
      {Sparse({2}, {1, 2}), Reals({2, 2}, {0, 5, 7, 0})},
      {Sparse({2, 2}, {0, 0, 1, 1}), Reals({2, 2}, {5, 0, 0, 7})},
  };
  for (const auto& [graph, expected] : cases) {
    EXPECT_THAT(Check(Load(Showing(graph)), {{{}, {expected}}}), IsOk())
        << &graph - &cases[0].first;
  }
}

TEST(OnnxFile, ReadsStrings) {
  const Fields words = Initializer(Head("w", kString, {2}) + Bytes(6, "one") + Bytes(6, "two"));
  EXPECT_THAT(Check(Load(File(words + Input("i", Dims(), kInt64) +
                              Apply("Gather", {"w", "i"}, {"y"}) + Output("y"))),
                    {{{Longs({}, {-1})}, {Of<std::string_view>({}, {"two"})}}}),
              IsOk());
}

TEST(OnnxFile, LeavesAlignedWeightsInTheFile) {
  int in_place = 0;
  for (size_t shift = 0; shift < sizeof(float); ++shift) {
    const std::string file =
        File(Bytes(2, std::string(shift, 'g')) + Weights("w", {2}, {1, 2}) + Output("w"));
    const Result<Model> model = Load(file);
    ASSERT_THAT(Check(model, {{{}, {Reals({2}, {1, 2})}}}), IsOk());
    const Model::Impl& loaded = Model::Impl::Of(*model);
    in_place += loaded.module.graphs[0].tensors[0].constant->data() ==
                        loaded.file.data() + file.find(Raw<float>({1, 2}))
                    ? 1
                    : 0;
  }
  EXPECT_EQ(in_place, 1);
}

TEST(OnnxFile, IsRecognizedWhateverFieldComesFirst) {
  const Fields graph = Bytes(7, Weights("w", {}, {1}) + Output("w"));
  const Fields version = Number(1, 8);
  const std::string files[] = {version + Opset("ai.onnx", 17) + graph,
                               Bytes(2, "writer") + version + graph, graph + version,
                               version + Bytes(14, Bytes(1, "key")) + graph};
  for (const std::string& file : files) EXPECT_THAT(Load(file).status(), IsOk());
}

class OnnxExternalData : public ::testing::Test {
 protected:
  static std::string Using(std::string_view location, std::string_view offset = "4",
                           std::string_view length = "8") {
    const auto entry = [](std::string_view key, std::string_view value) {
      return Bytes(13, Bytes(1, key) + Bytes(2, value));
    };
    return Showing(Initializer(Head("w", kFloat, {2}) + Number(14, 1) +
                               entry("location", location) + entry("offset", offset) +
                               entry("length", length)));
  }

  Result<Model> FromFolder(const std::string& file) const {
    return Model::FromFile(folder.Write("model.onnx", file));
  }

  TemporaryFolder folder;
  std::string data = folder.Write("weights.bin", Raw<float>({1, 2, 3, 4}));
  Trial middle = {{}, {Reals({2}, {2, 3})}};
};

TEST_F(OnnxExternalData, IsReadFromBesideTheModel) {
  EXPECT_THAT(Check(FromFolder(Using("weights.bin")), {middle}), IsOk());
}

TEST_F(OnnxExternalData, OfABufferIsReadFromTheGivenFolder) {
  const std::string file = Using("weights.bin");
  EXPECT_THAT(Load(file).status(), FailsWith(kInvalidArgument, "data_directory"));
  EXPECT_THAT(
      Check(Model::FromBuffer(std::as_bytes(std::span(file)), {.data_directory = folder.Path("")}),
            {middle}),
      IsOk());
}

TEST_F(OnnxExternalData, MustLieInItsFileAndFolder) {
  const std::pair<std::string, std::string_view> cases[] = {
      {Using("gone.bin"), R"(tensor "w": its data file "gone.bin" is missing)"},
      {Using("../weights.bin"), "outside the model's folder"},
      {Using(data), "outside the model's folder"},
      {Using("weights.bin", "12"), R"(8 bytes at offset 12 of "weights.bin", which has only 16)"},
      {Using("weights.bin", "-4"), R"(the offset of its external data is "-4")"},
      {Using("weights.bin", "0", "12"), "takes 8 bytes, but 12 are stored"},
  };
  for (const auto& [file, message] : cases)
    EXPECT_THAT(FromFolder(file).status(), FailsWith(kInvalidArgument, message));
}

// A graph from the float32 [2] "x" to "y".
Fields FromXToY(const Fields& nodes) { return Input("x", Dims{2}) + nodes + Output("y"); }

TEST(OnnxFile, ListsAllThatBatonLacksAtOnce) {
  const Fields branch = Apply("Det", {"x"}, {"z"}) + Output("z");
  const Fields graph =
      FromXToY(Apply("Fancy", {"x"}, {"a"}, Domain("com.acme")) +
               Apply("If", {"x"}, {"b"}, Subgraph("then_branch", branch)) +
               Apply("F", {"x"}, {"c"}, Domain("local")) + Apply("Relu", {"x"}, {"y"}));
  const Fields functions = Function("F", {"a"}, {"b"}, Apply("ImageDecoder", {"a"}, {"b"})) +
                           Function("Unused", {"a"}, {"b"}, Apply("Nonsense", {"a"}, {"b"}));
  EXPECT_THAT(Load(File(graph, 21, functions)).status(),
              FailsWith(kUnimplemented, "lacks: Det, ImageDecoder, com.acme.Fancy"));
  EXPECT_THAT(Load(File(graph, 99, functions)).status(),
              FailsWith(kUnimplemented, "com.acme.Fancy, opset 99"));
  EXPECT_THAT(Load(File(FromXToY(Apply("Relu", {"x"}, {"y"})), 21, Opset("com.acme", 7))).status(),
              IsOk());
}

std::string Nested(int depth) {
  Fields graph;
  for (int i = 0; i < depth; ++i) graph = Apply("If", {"c"}, {"y"}, Subgraph("then_branch", graph));
  return File(graph);
}

TEST(OnnxFile, SaysWhatIsWrongWithABadOne) {
  const Fields relu = Apply("Relu", {"x"}, {"y"});
  const std::string good = File(FromXToY(relu));
  const auto with = [](const Fields& nodes) { return File(FromXToY(nodes)); };
  const struct {
    std::string file;
    StatusCode code;
    std::string_view message;
  } cases[] = {
      {good.substr(0, 20), kInvalidArgument, "truncated"},
      {good + "\x07", kInvalidArgument, "damaged"},
      {Number(1, 8) + Bytes(2, "a writer"), kInvalidArgument, "has no graph"},
      {Number(1, 8) + Bytes(7, FromXToY(relu)), kInvalidArgument, "Relu without an opset"},
      {Nested(100), kResourceExhausted, "nest over 32 deep"},
      {with(Apply("Neg", {"a"}, {"y"}) + Apply("Abs", {"x"}, {"a"})), kInvalidArgument,
       R"(node 0 Neg "y": "a" is not an input, a constant or an earlier node's output)"},
      {with(relu + relu), kInvalidArgument, R"("y" already has a value)"},
      {with(""), kInvalidArgument, R"(output "y": no node writes it)"},
      {with(Apply("Add", {"x"}, {"y"})), kInvalidArgument, "input 1 is missing"},
      {with(Apply("Relu", {"x", "x"}, {"y"})), kUnimplemented, "lacks its input 1"},
      {with(Apply("Relu", {"x"}, {"y", "z"})), kUnimplemented, "lacks its output 1"},
      {with(Apply("Relu", {"x"}, {"y"}, Int("slope", 1))), kUnimplemented, R"(attribute "slope")"},
      {with(Apply("Elu", {"x"}, {"y"}, Int("alpha", 1))), kInvalidArgument, "must be a float"},
      {with(Apply("Concat", {"x"}, {"y"})), kInvalidArgument, R"(attribute "axis" is missing)"},
      {with(Apply("Gelu", {"x"}, {"y"}, String("approximate", "fast"))), kUnimplemented,
       R"(the approximate "fast")"},
      {with(Weights("w", {3}, {1, 2, 3}) + Apply("Add", {"x", "w"}, {"y"})), kInvalidArgument,
       R"(node 0 Add "y")"},
      {Showing(Input("x", Dims{1, 1, 2, 2}) + Weights("s", {4}, {1, 3e9, 2, 3}) +
               Apply("Resize", {"x", "", "s"}, {"w"})),
       kResourceExhausted, R"(node 0 Resize "w")"},
      {Showing(Weights("w", {3}, {1, 2})), kInvalidArgument, "takes 12 bytes, but 8 are stored"},
      {Showing(Weights("w", {-1}, {})), kInvalidArgument, R"(tensor "w")"},
      {Showing(Sparse({2}, {1, 4})), kInvalidArgument, "index 4 lies outside [2,2]"},
      {Showing(Input("w", Dims{1}, kFloat8)), kUnimplemented, "lacks the type float8e4m3fn"},
      {Showing(Bytes(11, Bytes(1, "w") + Bytes(2, Bytes(4, "")))), kUnimplemented, "a sequence"},
  };
  for (const auto& [file, code, message] : cases)
    EXPECT_THAT(Load(file).status(), FailsWith(code, message));
}

TEST(OnnxFile, WithAnyByteChangedLoadsOrSaysWhyNot) {
  const Fields body = Input("i", Dims(), kInt64) + Input("go", Dims(), kBool) + Input("v", {}) +
                      Apply("Add", {"v", "c"}, {"next"}) + Output("go") + Output("next") +
                      Output("v");
  const std::string good =
      File(Input("x", Dims{1, 1, -1}) + Weights("w", {1, 1, 2}, {1, 2}) + Indices("n", {}, {2}) +
           Apply("Conv", {"x", "w"}, {"c"}, Ints("pads", {1, 0})) +
           Apply("Loop", {"n", "", "c"}, {"y", "all"}, Subgraph("body", body)) + Output("y"));
  ASSERT_THAT(Load(good).status(), IsOk());
  std::mt19937 random(1);
  for (size_t i = 0; i < good.size(); ++i) {
    std::string file = good;
    file[i] = static_cast<char>(file[i] ^ 1 << random() % 8);
    const Status status = Load(file).status();
    EXPECT_TRUE(status.ok() || !status.message().empty()) << "byte " << i;
  }
}

}  // namespace
}  // namespace baton::test::wire
