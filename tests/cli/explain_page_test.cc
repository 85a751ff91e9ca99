// The page of `baton explain --html`, as a browser has it once its script has run.

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "baton/explain.h"
#include "tests/cli/files.h"
#include "tests/delegation/fixture.h"

namespace baton::test {
namespace {

using ::testing::Not;
using ::testing::SizeIs;

// What follows each `marker`, up to the end of its tag.
std::vector<std::string> TagsAfter(const std::string& dom, std::string_view marker) {
  std::vector<std::string> found;
  for (size_t at = dom.find(marker); at != std::string::npos; at = dom.find(marker, at)) {
    at += marker.size();
    found.push_back(dom.substr(at, dom.find('>', at) - at));
  }
  return found;
}

class ExplainPage : public DelegationTest {
 protected:
  void SetUp() override {
    for (const char* name : {"chromium", "chromium-browser", "google-chrome"}) {
      // NOLINTNEXTLINE(bugprone-command-processor): the test wrote the command itself.
      if (std::system(Text("command -v ", name, " >/dev/null").c_str()) != 0) continue;
      browser = name;
      return;
    }
    GTEST_SKIP() << "This needs Chromium.";
  }

  // The document, up to the data and the script that it was made from.
  std::string Render(const std::string& page, std::string_view fragment = "") const {
    const std::string command =
        Text(browser, geteuid() == 0 ? " --no-sandbox" : "", " --headless --disable-gpu",
             " --disable-background-networking --host-resolver-rules='MAP * ~NOTFOUND'",
             " --user-data-dir='", folder.Path("profile"), "' --dump-dom 'file://",
             folder.Write("page.html", page), fragment, "' >'", folder.Path("dom"), "' 2>'",
             folder.Path("log"), "'");
    // NOLINTNEXTLINE(bugprone-command-processor): the test wrote the command itself.
    EXPECT_EQ(std::system(command.c_str()), 0) << ReadFile(folder.Path("log"));
    const std::string dom = ReadFile(folder.Path("dom"));
    return dom.substr(0, dom.find("<script id=\"data\""));
  }

  const TemporaryFolder folder;
  std::string browser;
};

TEST_F(ExplainPage, DrawsAThousandNodesInTheirColoursWithNoneOverAnother) {
  constexpr int kNodes = 1000;
  std::mt19937 random(1);
  GraphBuilder b;
  std::vector<TensorId> tensors = {b.Input({2})};
  // Most edges are short, and some span hundreds of nodes.
  const auto earlier = [&] {
    const size_t reach = random() % 20 == 0 ? tensors.size() : 8;
    return tensors[tensors.size() - 1 - random() % reach % tensors.size()];
  };
  for (int i = 0; i < kNodes; ++i) tensors.push_back(b.Add(Op::kAdd, {earlier(), earlier()}));
  Load({b.Build({tensors.back()})}, {Mock({.name = "a", .accepts = [](int i) { return i < 500; }}),
                                     Mock({.name = "b", .accepts = [](int i) { return i % 9; }})});
  const Explanation explanation = Explain(*interpreter);
  const std::string dom = Render(ToHtml(explanation));

  std::map<std::string, size_t> counts;
  for (const Explanation::Node& node : explanation.entry.nodes) ++counts[node.backend];
  EXPECT_THAT(TagsAfter(dom, "\"vertex node "), SizeIs(kNodes));
  std::map<int, std::set<int>> rows;
  for (const auto& [backend, colour] : std::map<std::string, std::string>{
           {"a", "accelerator-0"}, {"b", "accelerator-1"}, {"cpu", "host"}, {"constant", "idle"}}) {
    const auto places = TagsAfter(dom, Text("\"vertex node ", colour, "\" transform=\"translate("));
    EXPECT_THAT(places, ::testing::AllOf(Not(IsEmpty()), SizeIs(counts[backend]))) << backend;
    for (const std::string& place : places) {
      const int y = std::stoi(place.substr(place.find(' ')));
      EXPECT_TRUE(rows[y].insert(std::stoi(place)).second) << place;
    }
  }
  constexpr int kNarrowestBox = 124;
  for (const auto& [y, row] : rows) {
    const auto overlap = [](int left, int right) { return right - left < kNarrowestBox; };
    EXPECT_EQ(std::ranges::adjacent_find(row, overlap), row.end()) << "at y = " << y;
  }
  EXPECT_THAT(TagsAfter(dom, "class=\"block "), SizeIs(explanation.entry.blocks.size()));
  EXPECT_THAT(dom, HasSubstr("b: b does not want it"));
  EXPECT_THAT(dom, Not(HasSubstr("NaN")));
}

TEST_F(ExplainPage, KeepsHostileNamesAsText) {
  const std::string hostile = "</script><!--<script><img src=x onerror=f()>{{script}}\xff";
  const std::string as_text =
      "&lt;/script&gt;&lt;!--&lt;script&gt;&lt;img src=x onerror=f()&gt;{{script}}\xef\xbf\xbd";
  Load({CountingChain(2)}, {Mock({.name = hostile, .accepts = Among({0})})});
  Explanation explanation = Explain(*interpreter);
  for (Explanation::Node& node : explanation.entry.nodes) node.op = node.name = hostile;
  for (Explanation::Tensor& tensor : explanation.entry.tensors) tensor.name = hostile;

  const std::string dom = Render(ToHtml(explanation, hostile), "#node=1");
  EXPECT_THAT(TagsAfter(dom, "\"vertex node "), SizeIs(2));
  EXPECT_THAT(dom, HasSubstr("<h1 id=\"title\">" + as_text + "</h1>"));
  EXPECT_THAT(dom, HasSubstr("<p id=\"name\" class=\"note\">" + as_text + "</p>"));
  EXPECT_THAT(dom, HasSubstr("</b>: " + as_text + " does not want it</p>"));
  EXPECT_THAT(dom, Not(HasSubstr("<img")));
}

TEST_F(ExplainPage, DrawsAnEmptyGraphAndRunsNoScriptButItsOwn) {
  Load({GraphBuilder().Build({})}, {});
  std::string page = ToHtml(Explain(*interpreter));
  page.insert(page.rfind("</body>"), "<script>document.title = 'intruder'</script>");
  const std::string dom = Render(page);
  EXPECT_THAT(dom, HasSubstr("<title>Baton</title>"));
  EXPECT_THAT(dom, HasSubstr("<g transform=\"scale(1)"));
  EXPECT_THAT(dom, Not(HasSubstr("NaN")));
}

}  // namespace
}  // namespace baton::test
