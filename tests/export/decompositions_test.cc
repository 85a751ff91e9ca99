#include "export/decompositions.h"

#include <vector>

#include <gmock/gmock.h>

#include "graph/ops/normalization.h"
#include "tests/support/status_matchers.h"

namespace baton::test {
namespace {

TEST(Decompose, IgnoresTheOptionsOfAnotherOperator) {
  std::vector<TensorInfo> scalars(2);
  const Node node = {Op::kNeg, {0}, {1}, L2NormAttributes{.least_norm = 1}};
  ASSERT_OK_AND_ASSIGN(const std::vector<Node> nodes, tflite::Decompose(node, scalars));
  EXPECT_THAT(nodes, ::testing::ElementsAre(::testing::Field(&Node::op, Op::kNeg)));
}

}  // namespace
}  // namespace baton::test
