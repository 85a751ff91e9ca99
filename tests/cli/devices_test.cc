#include "baton/devices.h"

#include <vector>

#include "base/text.h"
#include "tests/cli/command.h"

namespace baton::test {
namespace {

TEST(DevicesCommand, NumbersEachDeviceAsTheDelegatesDoOrSaysWhyThereIsNone) {
  const std::vector<GpuApi> apis = ListGpuApis();
  ASSERT_EQ(apis.size(), 2);
  const Outcome outcome = Baton({"devices"});
  for (const auto& [api, devices, absence] : apis) {
    EXPECT_NE(devices.empty(), absence.empty());
    if (devices.empty()) {
      EXPECT_THAT(outcome, Prints(Text(api, " is unavailable: ", absence)));
    }
    for (size_t i = 0; i < devices.size(); ++i) {
      EXPECT_THAT(outcome, Prints(Text(api, " device ", i, ": ", devices[i].name, "\n  kind: ")));
    }
    const Outcome beyond = Baton({"dump", kFloatDigits, "--no-fallback", "--delegate", api,
                                  "--delegate-option", Text("device=", devices.size())});
    EXPECT_THAT(beyond, Exits(1, devices.empty() ? api : Text("no device ", devices.size())));
  }
}

}  // namespace
}  // namespace baton::test
