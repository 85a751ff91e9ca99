// What a cache directory keeps of verification and of the choice of backends.

#include "base/errors.h"
#include "baton/diagnosis.h"
#include "tests/cache/fixture.h"

namespace baton::test {
namespace {

class CachedDecisions : public CacheTest {
 protected:
  CachedDecisions() { directory = folder.Path("cache"); }

  // What the delegate has at the next load, when all is well again.
  std::vector<std::vector<int>> PartitionsAfter(const Status& failure, bool by_contest) {
    directory += "+";
    Load({.after_node = [&](const Graph& /*partition*/, const Operands& node) {
      return node.node().origins.front() == 7 ? failure : Status();
    }});
    EXPECT_THAT(by_contest ? ChooseFastest(*interpreter) : VerifyDelegates(*interpreter).status(),
                IsOk());
    EXPECT_THAT(Invoke(), ElementsAre(8, 8));
    Load();
    return PartitionsOf(*interpreter);
  }
};

TEST_F(CachedDecisions, KeepANodeOffItsDelegateUnlessItsFaultMayPass) {
  for (const bool by_contest : {false, true}) {
    EXPECT_THAT(PartitionsAfter(BackendFailure("a bad kernel"), by_contest),
                ElementsAre(SizeIs(7)));
    EXPECT_THAT(PartitionsAfter(ResourceExhausted("no room"), by_contest), ElementsAre(SizeIs(8)));
  }
}

}  // namespace
}  // namespace baton::test
