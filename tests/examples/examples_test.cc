// Runs the example programs as a user would.

#include <png.h>
#include <sys/wait.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "base/text.h"
#include "tests/support/temporary_folder.h"
#include "tests/support/tflite_writer.h"

namespace baton::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

std::string Digits(const char* file) { return Text(BATON_SOURCE_DIR "/examples/digits/", file); }

std::string Toy(const char* name) { return Text(BATON_EXAMPLES "/models/", name, ".tflite"); }

template <typename T>
std::string_view BytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

class Examples : public ::testing::Test {
 protected:
  // Returns its standard output, or if it fails "failed: " and its standard error.
  std::string Launch(const char* program, const std::vector<std::string>& arguments,
                     std::string_view input = "") {
    std::string command = Text("'" BATON_EXAMPLES "/", program, "'");
    for (const std::string& argument : arguments) command += Text(" '", argument, "'");
    command += Text(" <'", folder.Write("in", input), "' >'", folder.Path("out"), "' 2>'",
                    folder.Path("err"), "'");
    // NOLINTNEXTLINE(bugprone-command-processor): the test wrote the command itself.
    const int status = std::system(command.c_str());
    errors = ReadFile(folder.Path("err"));
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) <= 1) << command << "\n" << errors;
    return status == 0 ? ReadFile(folder.Path("out")) : "failed: " + errors;
  }

  std::string SaveImage(png_uint_32 width, png_uint_32 height, png_uint_32 format,
                        const std::vector<uint8_t>& pixels) {
    png_image png = {};
    png.version = PNG_IMAGE_VERSION;
    png.width = width;
    png.height = height;
    png.format = format;
    std::string path = folder.Path("image.png");
    EXPECT_TRUE(png_image_write_to_file(&png, path.c_str(), 0, pixels.data(), 0, nullptr));
    return path;
  }

  // Each pixel's index into the palette.
  std::vector<uint8_t> LoadMask(png_uint_32 width) {
    png_image png = {};
    png.version = PNG_IMAGE_VERSION;
    EXPECT_TRUE(png_image_begin_read_from_file(&png, mask.c_str()));
    EXPECT_EQ(png.width, width);
    png.format = PNG_FORMAT_RGB_COLORMAP;
    std::vector<uint8_t> indices(png.width * png.height);
    uint8_t palette[256 * 3];
    EXPECT_TRUE(png_image_finish_read(&png, nullptr, indices.data(), 0, palette));
    return indices;
  }

  // A model of one operator, whose input is one row of pixels.
  std::string SaveModel(wire::BuiltinOperator op, int width, int channels,
                        const Encoding& encoding = {}) {
    TfliteWriter writer;
    writer.Output(writer.Add(op, {writer.Input({1, 1, width, channels}, encoding)}));
    return folder.Write("model.tflite", BytesOf(writer.Finish()));
  }

  TemporaryFolder folder;
  const std::string mask = folder.Path("mask.png");
  std::string errors;
};

TEST_F(Examples, ClassifyRecognizesTheBundledDigit) {
  for (const char* program : {"classify", "classify_c"}) {
    for (const char* model : {"digits_int8.tflite", "digits_float32.tflite"}) {
      EXPECT_THAT(Launch(program, {Digits(model), Digits("sample.png"), Digits("labels.txt")}),
                  ContainsRegex("^three (0\\.99|1\\.00)\n$"));
    }
  }
}

TEST_F(Examples, ClassifyScalesPixelsForEachTypeOfInput) {
  // The two pixels are averaged into one, whose green is 204, or 80%.
  const std::string image = SaveImage(2, 1, PNG_FORMAT_RGB, {0, 200, 9, 0, 208, 9});
  const std::string labels = folder.Write("labels.txt", "red\ngreen\nblue");
  for (const char* program : {"classify", "classify_c"}) {
    const auto classify = [&](const Encoding& encoding) {
      const std::string model = SaveModel(wire::BuiltinOperator::RELU, 1, 3, encoding);
      return Launch(program, {model, image, labels, "-1", "1"});
    };
    EXPECT_EQ(classify({}), "green 0.60\n");
    EXPECT_EQ(classify(Uint8(0.01F, 4)), "green 2.00\n");
    EXPECT_EQ(classify(Int8(0.5F, -4)), "green 40.00\n");
  }
}

TEST_F(Examples, ClassifyNamesWhatIsWrong) {
  const std::string model = Digits("digits_int8.tflite");
  const std::string image = Digits("sample.png");
  const std::string labels = Digits("labels.txt");
  const auto fails_with = [](const char* words) {
    return AllOf(StartsWith("failed: "), HasSubstr(words));
  };
  for (const char* program : {"classify", "classify_c"}) {
    EXPECT_THAT(Launch(program, {}), fails_with("usage: "));
    EXPECT_THAT(Launch(program, {"absent.tflite", image, labels}), fails_with("absent.tflite"));
    EXPECT_THAT(Launch(program, {model, labels, labels}), fails_with("labels.txt: Not a PNG"));
    EXPECT_THAT(Launch(program, {model, image, folder.Write("few", "a\n")}), fails_with("label"));
    EXPECT_THAT(Launch(program, {Toy("echo"), image, labels}), fails_with("height, width"));
  }
}

TEST_F(Examples, SegmentWritesEachPixelsClass) {
  // Red above green on the left, and blue on the right.
  const std::string image =
      SaveImage(2, 2, PNG_FORMAT_RGB, {255, 0, 0, 0, 0, 255, 0, 255, 0, 0, 0, 255});
  EXPECT_EQ(Launch("segment", {Toy("colours"), image, mask}),
            "class 0: 25.0%\nclass 1: 25.0%\nclass 2: 50.0%\n");
  std::vector<uint8_t> expected;
  for (int y = 0; y < 96; ++y) {
    expected.insert(expected.end(), 64, y < 48 ? 0 : 1);
    expected.insert(expected.end(), 64, 2);
  }
  EXPECT_EQ(LoadMask(128), expected);
}

TEST_F(Examples, SegmentTakesALoneScoreAsTheForegrounds) {
  const std::string image = SaveImage(4, 1, PNG_FORMAT_GRAY, {0, 127, 128, 255});
  Launch("segment", {SaveModel(wire::BuiltinOperator::RELU, 4, 1), image, mask});
  EXPECT_THAT(LoadMask(4), ElementsAre(0, 0, 1, 1));
}

TEST_F(Examples, StreamCarriesStateFromFrameToFrame) {
  constexpr int kFrame = 2048;
  std::vector<float> heard(2 * kFrame + 100);
  for (size_t i = 0; i < heard.size(); ++i) heard[i] = static_cast<float>(i % 13) - 6;
  std::vector<float> expected = heard;
  expected.resize(3 * kFrame);
  for (size_t i = kFrame; i < expected.size(); ++i) expected[i] += expected[i - kFrame] / 2;

  const std::string bytes = Launch("stream", {Toy("echo")}, BytesOf(heard));
  ASSERT_EQ(bytes.size(), BytesOf(expected).size()) << errors;
  std::vector<float> played(expected.size());
  std::memcpy(played.data(), bytes.data(), bytes.size());
  EXPECT_EQ(played, expected);
}

TEST_F(Examples, ChooseDelegateKeepsWhatIsRightAndSupported) {
  EXPECT_THAT(Launch("choose_delegate", {Toy("gate"), BATON_FAULTY_PLUGIN}),
              AllOf(StartsWith("Nodes that failed verification: 0\n"), ContainsRegex("faulty +2 "),
                    ContainsRegex("cpu +1 "), HasSubstr("the plugin has no TANH")));
  EXPECT_EQ(errors, "");
}

TEST_F(Examples, ChooseDelegateMovesAWrongNodeToTheCpu) {
  EXPECT_THAT(Launch("choose_delegate", {Toy("gate"), BATON_FAULTY_PLUGIN, "wrong_node=1"}),
              AllOf(StartsWith("Nodes that failed verification: 1\n"), ContainsRegex("cpu +2 ")));
  EXPECT_THAT(errors, ContainsRegex("^warning: .*node 1 MUL"));
}

TEST_F(Examples, ChooseDelegateFallsBackFromAFailedCompilation) {
  EXPECT_THAT(Launch("choose_delegate", {Toy("gate"), BATON_FAULTY_PLUGIN, "fail_node=0"}),
              AllOf(ContainsRegex("cpu +2 "), HasSubstr("failed to compile")));
}

}  // namespace
}  // namespace baton::test
