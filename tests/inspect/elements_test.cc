#include "inspect/elements.h"

#include <limits>
#include <vector>

#include <gmock/gmock.h>

namespace baton::test {
namespace {

TEST(Elements, StoreTheNearestIntegerOfAnyNumber) {
  std::vector<int8_t> stored(4, 1);
  const Elements elements(DataType::kInt8, std::as_writable_bytes(std::span(stored)));
  elements.Set(0, 2.6);
  elements.Set(1, 1e30);
  elements.Set(2, -std::numeric_limits<double>::infinity());
  elements.Set(3, std::numeric_limits<double>::quiet_NaN());
  EXPECT_THAT(stored, testing::ElementsAre(3, 127, -128, 0));
}

}  // namespace
}  // namespace baton::test
