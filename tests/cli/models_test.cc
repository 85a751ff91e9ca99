// The command on models with metadata, strings, open shapes, signatures and state.

#include "base/as_text.h"
#include "cli/formats/npy.h"
#include "tests/cli/command.h"
#include "tests/cli/files.h"
#include "tests/support/packed_metadata.h"

namespace baton::test {
namespace {

using namespace std::string_literals;
using Code = wire::BuiltinOperator;
using ::testing::EndsWith;
using ::testing::HasSubstr;

class WrittenModel : public ::testing::Test {
 protected:
  Outcome Command(const std::string& command, std::vector<std::string> options = {}) const {
    options.insert(options.begin(),
                   {command, folder.Write("model", Raw(writer.Finish()) + archive)});
    return Baton(options);
  }

  // With a file of each content as an input.
  Outcome Run(const std::vector<std::string>& inputs, std::vector<std::string> options = {}) const {
    for (size_t i = 0; i < inputs.size(); ++i) {
      options.push_back("--input=" + folder.Write(std::to_string(i), inputs[i]));
    }
    options.push_back("--output-dir=" + folder.Path(""));
    return Command("run", options);
  }

  std::string Saved() const { return ReadFile(folder.Path("output_0.npy")); }

  const TemporaryFolder folder;
  TfliteWriter writer;
  std::string archive;
};

TEST_F(WrittenModel, IsNormalizedAsItsMetadataSaysUnlessFlagsDo) {
  writer.Output(writer.Input({8, 8}));
  ASSERT_EQ(Run({ReadFile(kThree)}, {"--mean=10", "--std=2"}).code, 0);
  const std::string expected = Saved();
  AddMetadata(writer, {{{10}, {2}}}, {});
  EXPECT_EQ(Run({ReadFile(kThree)}).err, "");
  EXPECT_EQ(Saved(), expected);
  EXPECT_THAT(Run({ReadFile(kThree)}, {"--std=255"}), Prints("min 0,"));
}

TEST_F(WrittenModel, NamesClassesByItsOwnLabelsStoredOrDeflated) {
  writer.Output(writer.Constant<float>({1, 2}, {0.25, 0.75}));
  AddMetadata(writer, {}, {{"labels"}});
  // From Python's zlib.compress(b"cat\ndog", wbits=-15).
  for (const std::string& deflated : {""s, "\x4b\x4e\x2c\xe1\x4a\xc9\x4f\x07\x00"s}) {
    archive = Zip({{"labels", "cat\ndog", deflated}});
    EXPECT_EQ(Run({}).out, "  0.7500  dog (class 1)\n  0.2500  cat (class 0)\n");
  }
  EXPECT_EQ(Run({}, {"--top=1", "--labels", folder.Write("own", "a\nb")}).out,
            "  0.7500  b (class 1)\n");
}

TEST_F(WrittenModel, RunsWithANoteWhenItsMetadataIsOfNoUse) {
  writer.Output(writer.Constant<float>({1, 2}, {0.25, 0.75}));
  AddMetadata(writer, {}, {{"labels"}});
  const auto expect_note = [&](const char* note) {
    const Outcome outcome = Run({});
    EXPECT_THAT(outcome, Prints("values [0.25, 0.75]"));
    EXPECT_THAT(outcome.err, HasSubstr(note));
  };
  archive = Zip({{"labels", "a\nb\nc\nd"}});
  expect_note("labels do not fit");
  archive = Zip({{"labels", "a\nb", "no stream"}});
  expect_note("archive is damaged");
  writer.model().buffers.back()->data.resize(20);
  expect_note("ignoring the model's metadata");
}

TEST_F(WrittenModel, GivesADetectorsLabelsToItsClassesAlone) {
  writer.Output(writer.Constant<float>({1, 3}, {2, 0, 7}));
  writer.Output(writer.Constant<float>({1, 3}, {0.75, 0.5, 0.25}));
  AddMetadata(writer, {}, {{"l", wire::metadata::AssociatedFileType::TENSOR_VALUE_LABELS}, {}});
  archive = Zip({{"l", "car\nbus\nvan"}});
  const Outcome packed = Run({});
  EXPECT_THAT(packed, Prints("classes [van (2), car (0), no label (7)]\n"));
  EXPECT_THAT(packed.out, EndsWith("values [0.75, 0.5, 0.25]\n"));
  const Outcome given = Run({}, {"--labels", folder.Write("own", "a\nb\nc")});
  EXPECT_THAT(given, Prints("classes [c (2), a (0), "));
  EXPECT_THAT(given.out, EndsWith("values [0.75, 0.5, 0.25]\n"));
}

TEST_F(WrittenModel, GivesTheShareOfEachClassOfASegmenter) {
  writer.Output(writer.Constant<float>({1, 2, 2, 2}, {0, 1, 0, 1, 1, 0, 0, 1}));
  AddMetadata(writer, {}, {{"l"}});
  archive = Zip({{"l", "sky\nsea"}});
  EXPECT_EQ(Run({}).out, "  75.00%  sea (class 1)\n  25.00%  sky (class 0)\n");
}

TEST_F(WrittenModel, CountsThePaddingOfSavedStringsAgainstTheMemoryLimit) {
  writer.Output(writer.Input({1}, {DataType::kString}));
  const std::string text(4000, 'a');
  std::vector<std::string_view> words(1000);
  words[0] = text;
  const SharedBytes file(*cli::NpyOfStrings({1000}, words));
  EXPECT_THAT(Run({std::string(AsText(file.span()))}, {"--max-memory", "1M"}),
              Exits(1, "saving output 0"));
}

TEST_F(WrittenModel, TakesAndGivesStrings) {
  const TensorId input = writer.Input({1}, {DataType::kString});
  writer.Output(writer.Add(Code::RESHAPE, {input, writer.Constant<int32_t>({2}, {1, -1})}));
  const std::vector<std::string_view> words = {"to", "", "run"};
  EXPECT_THAT(Run({std::string(AsText(SharedBytes(*cli::NpyOfStrings({3}, words)).span()))}),
              Prints(R"(string [1,3], values ["to", "", "run"])"));
  EXPECT_THAT(Saved(), HasSubstr("'|S3'"));
  EXPECT_THAT(Saved(), EndsWith("\nto\0\0\0\0run"s));

  EXPECT_THAT(Run({std::string(sizeof(std::string_view), 'x')}), Exits(1, "dtype S or U"));
  EXPECT_THAT(Command("bench", {"--runs=1"}).err, HasSubstr("its strings are empty"));
}

TEST_F(WrittenModel, GivesShapesThatDependOnDataEvenEmptyOnes) {
  const TensorId values = writer.Input({4});
  writer.Output(writer.Add(Code::RESHAPE, {values, writer.Input({2}, {DataType::kInt32})}));
  EXPECT_THAT(Run({Raw<float>({1, 2, 3, 4}), Raw<int32_t>({4, 1})}), Prints("[4,1], min 1"));
  EXPECT_EQ(Saved(), NpyFile<float>({4, 1}, {1, 2, 3, 4}));
  EXPECT_THAT(Run({NpyFile<float>({0}, {}), Raw<int32_t>({0, 3})}).out,
              EndsWith("float32 [0,3]\n"));
  EXPECT_EQ(Saved(), NpyFile<float>({0, 3}, {}));
  EXPECT_THAT(Command("dump"), Prints("kTfLiteDynamic"));
}

TEST_F(WrittenModel, MayWorkOnlyAfterAResize) {
  const TensorId input = writer.Input({1});
  writer.tensor(input).shape_signature = {-1};
  writer.Output(writer.Add(Code::RESHAPE, {input, writer.Constant<int32_t>({2}, {2, -1})}));
  EXPECT_THAT(Run({NpyFile<float>({4}, {1, 2, 3, 4})}), Prints("float32 [2,2]"));
  EXPECT_THAT(Run({Raw<float>({1})}), Exits(1, "declared shapes"));
  EXPECT_THAT(Command("bench"), Exits(1, "have to be resized"));
  EXPECT_THAT(Command("dump"), Prints("RESHAPE"));
}

TEST_F(WrittenModel, RunsTheSignatureThatIsNamed) {
  for (const auto& [key, code] : {std::pair("add", Code::ADD), std::pair("square", Code::MUL)}) {
    if (code == Code::MUL) writer.StartSubgraph();
    const TensorId input = writer.Input({1});
    const TensorId output = writer.Add(code, {input, input});
    writer.Output(output);
    writer.AddSignature(key, {{key + "_in"s, input}}, {{"y", output}});
  }
  const std::string three = folder.Write("three", Raw<float>({3}));
  EXPECT_THAT(Command("run", {"--input", three}), Prints("values [6]"));
  EXPECT_THAT(Command("run", {"--signature=square", "--input=square_in=" + three}),
              Prints("values [9]"));
  EXPECT_THAT(Command("run", {"--signature=cube"}), Exits(1, R"(it has "add", "square")"));
}

TEST_F(WrittenModel, WithStateIsTimedAndDumped) {
  const TensorId input = writer.Input({2});
  const TensorId handle = writer.Add(Code::VAR_HANDLE, {input});
  writer.subgraph().operators.back()->inputs = {};
  writer.tensor(handle).type = wire::TensorType::RESOURCE;
  writer.Add(Code::ASSIGN_VARIABLE, {handle, input});
  writer.subgraph().operators.back()->outputs = {};
  const TensorId value = writer.Add(Code::READ_VARIABLE, {handle});
  writer.tensor(value).type = wire::TensorType::FLOAT32;
  writer.tensor(value).shape = {2};
  writer.Output(value);

  const Outcome bench = Command("bench", {"--runs=3", "--report", folder.Path("report")});
  EXPECT_THAT(bench, Prints("ASSIGN_VARIABLE 1"));
  EXPECT_THAT(bench.err, HasSubstr("state carries over"));
  EXPECT_THAT(Command("dump", {"--invoke"}), Prints("Post-invoke"));
}

}  // namespace
}  // namespace baton::test
