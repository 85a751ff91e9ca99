#include "inspect/explain/escape.h"

#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace baton::test {
namespace {

TEST(JsonString, EscapesWhatEndsAStringALineOrAScript) {
  EXPECT_EQ(JsonString(R"(a"b\c)"), R"("a\"b\\c")");
  EXPECT_EQ(JsonString(std::string_view("\0\n\x1f \x7f", 5)), R"("\u0000\u000a\u001f \u007f")");
  EXPECT_EQ(JsonString("</script><!--"), R"("\u003c/script>\u003c!--")");
  EXPECT_EQ(JsonString("\xe2\x80\xa8\xe2\x80\xa9"), R"("\u2028\u2029")");
}

TEST(OneLine, EscapesOnlyWhatDrivesATerminal) {
  EXPECT_EQ(OneLine("\x1b[2J\r\xc2\x9b"), R"(\u001b[2J\u000d\u009b)");
  EXPECT_EQ(OneLine(R"(apps' "own" <\)"), R"(apps' "own" <\)");
}

TEST(OneLine, KeepsTheFirstAndLastCharactersOfEachLength) {
  for (const char* text : {"\xc2\xa0", "\xdf\xbf", "\xe0\xa0\x80", "\xed\x9f\xbf", "\xee\x80\x80",
                           "\xef\xbf\xbf", "\xf0\x90\x80\x80", "\xf4\x8f\xbf\xbf"}) {
    EXPECT_EQ(OneLine(text), text);
  }
}

TEST(JsonString, ReplacesEachByteThatIsNotPartOfACharacter) {
  // Stray, cut short, too long for their codes, surrogates, and beyond U+10FFFF.
  for (const std::string bytes :
       {"\x80", "\xff", "\xc3", "\xe2\x80", "\xc0\xbc", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf",
        "\xed\xa0\x80", "\xed\xbf\xbf", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80"}) {
    std::string replaced = "\"";
    for (size_t i = 0; i < bytes.size(); ++i) replaced += "\xef\xbf\xbd";
    EXPECT_EQ(JsonString(bytes), replaced + "\"");
    EXPECT_EQ(JsonString(bytes + "\""), replaced + R"(\"")");
  }
}

}  // namespace
}  // namespace baton::test
