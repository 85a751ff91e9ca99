#include "delegates/gpu/vulkan/free_list.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <gtest/gtest.h>

#include "tests/support/random.h"

namespace baton::test {
namespace {

TEST(VulkanFreeList, GivesTheFirstAlignedRoomThatAMapOfEveryByteHas) {
  ForEachSeed(20, [](Random& random) {
    std::vector<char> used(200);
    gpu::vulkan::FreeList list(std::ssize(used));
    std::vector<std::pair<int64_t, int64_t>> taken;
    for (int step = 0; step < 200 || !taken.empty(); ++step) {
      if (step < 200 && (taken.empty() || random.OneIn(2))) {
        const int size = random.Int(1, 60);
        const int alignment = random.Pick({1, 4, 16});
        std::optional<int64_t> first;
        for (int at = 0; !first && at + size <= std::ssize(used); at += alignment) {
          if (std::count(used.begin() + at, used.begin() + at + size, 1) == 0) first = at;
        }
        ASSERT_EQ(list.Take(size, alignment), first);
        if (first) std::fill_n(&used[taken.emplace_back(*first, size).first], size, 1);
      } else {
        std::swap(taken[random.Int(0, std::ssize(taken) - 1)], taken.back());
        const auto [offset, size] = taken.back();
        taken.pop_back();
        list.Return(offset, size);
        std::fill_n(&used[offset], size, 0);
      }
      ASSERT_EQ(list.is_all_free(), taken.empty());
    }
  });
}

}  // namespace
}  // namespace baton::test
