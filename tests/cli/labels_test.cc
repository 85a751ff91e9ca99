#include "cli/formats/labels.h"

#include <string>

#include "base/text.h"
#include "cli/classes.h"
#include "tests/support/status_matchers.h"

namespace baton::cli {
namespace {

using namespace std::string_view_literals;
using test::FailsWith;
using ::testing::ElementsAre;
using ::testing::Optional;

TEST(Labels, AreTheSameHoweverTheFileWasSaved) {
  for (const char* text :
       {"cat\nsea lion", "cat\r\nsea lion\r\n", "cat\rsea lion\r", "\uFEFFcat\nsea lion\n",
        " cat\t\nsea\tlion \n\n \r\n", "cat\r\r\nsea lion\r\r\n", "\uFEFFcat\n\uFEFFsea lion",
        "0 cat\n1 sea lion", "0:cat\n1:sea lion", "1. cat\n2. sea lion", "0,cat\n\n1,sea lion",
        "  1\tsea lion\n  0\tcat", "00 - cat\n01 - sea lion"}) {
    ASSERT_OK_AND_ASSIGN(const auto labels, ParseLabels(text));
    EXPECT_THAT(labels, ElementsAre("cat", "sea lion"));
  }
}

TEST(Labels, AreReadFromUtf16OfEitherOrder) {
  const std::u16string_view text = u"\uFEFFété\r\n猫\U0001F408\r\n";
  std::string file(reinterpret_cast<const char*>(text.data()), 2 * text.size());
  for (int order = 0; order < 2; ++order) {
    ASSERT_OK_AND_ASSIGN(const auto labels, ParseLabels(file));
    EXPECT_THAT(labels, ElementsAre("été", "猫\U0001F408"));
    for (size_t cut : {1, 6}) {
      EXPECT_THAT(ParseLabels(file.substr(0, file.size() - cut)),
                  FailsWith(StatusCode::kInvalidArgument, "UTF-16"));
    }
    for (size_t i = 0; i < file.size(); i += 2) std::swap(file[i], file[i + 1]);
  }
}

TEST(Labels, LeaveAGapWhereTheirIndicesDo) {
  ASSERT_OK_AND_ASSIGN(const auto labels, ParseLabels("0  hydrant\n2  stop sign"));
  EXPECT_THAT(labels, ElementsAre("hydrant", "", "stop sign"));
}

TEST(Labels, MayHaveAnIndexWithoutAName) {
  ASSERT_OK_AND_ASSIGN(const auto labels, ParseLabels("0 \n1 ant\n2 bee\n3 cat"));
  EXPECT_THAT(labels, ElementsAre("", "ant", "bee", "cat"));
}

TEST(Labels, KeepNumbersThatAreNotIndices) {
  const std::pair<std::string, std::string> cases[] = {
      {"0", "1"},         {"1 euro", "2 euro"}, {"20 slow", "30 fast"}, {"0 a", "2000000000 b"},
      {"0.5 a", "1.5 b"}, {"0 a", "b"},         {"1 a", "1 b"},         {"0", "1 or more"}};
  for (const auto& [first, second] : cases) {
    ASSERT_OK_AND_ASSIGN(const auto labels, ParseLabels(Text(first, "\n", second)));
    EXPECT_THAT(labels, ElementsAre(first, second));
  }
}

TEST(Labels, KeepTheirPlacesAndTheirTextButNoControlCodes) {
  ASSERT_OK_AND_ASSIGN(const auto labels, ParseLabels("jack-o'-lantern\n\nété\n\x1b[2J"));
  EXPECT_THAT(labels, ElementsAre("jack-o'-lantern", "", "été", "\\x1b[2J"));
}

TEST(Labels, MustBeTextAndNotEmpty) {
  EXPECT_THAT(ParseLabels("\n\n"), FailsWith(StatusCode::kInvalidArgument, "no labels"));
  EXPECT_THAT(ParseLabels("x\0y\0"sv), FailsWith(StatusCode::kInvalidArgument, "UTF-8"));
  EXPECT_THAT(ParseLabels("tea\ncaf\xe9"), FailsWith(StatusCode::kInvalidArgument, "line 2"));
}

TEST(Labels, FitWithOrWithoutABackgroundClass) {
  EXPECT_THAT(FitLabels({"a", "b"}, 2), Optional(ElementsAre("a", "b")));
  EXPECT_THAT(FitLabels({"a", "b"}, 3), Optional(ElementsAre("background", "a", "b")));
  EXPECT_THAT(FitLabels({"__Background__", "a", "b"}, 2), Optional(ElementsAre("a", "b")));
  EXPECT_FALSE(FitLabels({"a", "b", "c"}, 2));
  EXPECT_FALSE(FitLabels({"background", "a"}, 3));
  EXPECT_FALSE(FitLabels({"a", "b"}, 4));
}

}  // namespace
}  // namespace baton::cli
