#include "inspect/operators.h"

#include <algorithm>

#include <gmock/gmock.h>

#include "graph/op_definition.h"
#include "kernels/reference/kernels.h"

namespace baton {
namespace {

using ::testing::Contains;
using ::testing::IsEmpty;
using ::testing::IsSubsetOf;

TEST(Operators, EachHasOneDefinitionAndAReferenceKernelUnlessItIsInterpreted) {
  for (const OpDefinition& definition : AllDefinitions()) {
    EXPECT_EQ(FindDefinition(definition.op), &definition) << definition.name;
    EXPECT_EQ(reference::FindKernel(definition.op) == nullptr,
              definition.kind == OpKind::kInterpreted)
        << definition.name;
  }
}

TEST(Operators, AreTheSameOnTheCpuButSomeAreTuned) {
  const std::vector<OperatorSupport> cpu = ListOperators(CpuDelegate());
  const std::vector<OperatorSupport> plain = ListOperators(ReferenceDelegate());
  ASSERT_EQ(cpu.size(), plain.size());
  for (size_t i = 0; i < cpu.size(); ++i) {
    SCOPED_TRACE(cpu[i].name);
    EXPECT_FALSE(cpu[i].types.empty());
    EXPECT_EQ(cpu[i].types, plain[i].types);
    EXPECT_THAT(cpu[i].tuned, IsSubsetOf(cpu[i].types));
    EXPECT_THAT(plain[i].tuned, IsEmpty());
  }
  const auto tuned = [&](std::string_view name) {
    return std::ranges::find(cpu, name, &OperatorSupport::name)->tuned;
  };
  EXPECT_THAT(tuned("CONV_2D"), Contains(DataType::kInt8));
  EXPECT_THAT(tuned("WHILE"), IsEmpty());
}

}  // namespace
}  // namespace baton
