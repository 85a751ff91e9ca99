#include "runtime/arena_planner.h"

#include <algorithm>
#include <random>

#include <gtest/gtest.h>

namespace baton::test {
namespace {

bool Overlap(Range a, Range b) { return std::max(a.begin, b.begin) < std::min(a.end, b.end); }
Range BytesOf(const Block& block) { return {block.offset, block.offset + block.size}; }

TEST(PlaceBlocks, NeverOverlapsBlocksThatLiveAtOnce) {
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    std::vector<Block> blocks(80);
    for (Block& block : blocks) {
      block.size = random() % (random() % 2 == 0 ? 3 : 5000);
      block.lifetime.begin = random() % 300;
      block.lifetime.end = block.lifetime.begin + 1 + random() % (random() % 2 == 0 ? 5 : 200);
    }
    const int64_t bytes = PlaceBlocks(blocks);
    for (const Block& a : blocks) {
      ASSERT_TRUE(a.offset % kAlignment == 0 && a.offset + a.size <= bytes) << "seed " << seed;
      for (const Block& b : blocks) {
        ASSERT_FALSE(&a != &b && Overlap(a.lifetime, b.lifetime) && Overlap(BytesOf(a), BytesOf(b)))
            << "seed " << seed;
      }
    }
  }
}

TEST(PlaceBlocks, RunsALongChainInTwoBlocks) {
  std::vector<Block> blocks(500);
  for (int time = 0; time < 500; ++time) blocks[time] = {640, {time, time + 2}};
  EXPECT_EQ(PlaceBlocks(blocks), 1280);
}

TEST(PlaceBlocks, ReusesMemoryWithoutOverlapWhenVeryManyLiveAtOnce) {
  constexpr int kCount = 60'000;
  constexpr int kLongest = 10'000;
  std::mt19937 random(1);
  std::vector<Block> blocks(kCount);
  for (int time = 0; time < kCount; ++time) {
    blocks[time] = {static_cast<int64_t>(random() % 640),
                    {time, time + 1 + static_cast<int64_t>(random() % kLongest)}};
  }
  const int64_t bytes = PlaceBlocks(blocks);
  EXPECT_LT(bytes, kLongest / 2 * 352 * 5 / 4);  // A quarter over what lives at once, on average.

  std::vector<int64_t> taken_until(CeilDiv(bytes, kAlignment));
  for (const Block& block : blocks) {
    ASSERT_TRUE(block.offset % kAlignment == 0 && block.offset + block.size <= bytes);
    for (int64_t at = block.offset; at < block.offset + block.size; at += kAlignment) {
      ASSERT_LE(taken_until[at / kAlignment], block.lifetime.begin);
      taken_until[at / kAlignment] = block.lifetime.end;
    }
  }
}

class IdleStep final : public Step {
 public:
  using Step::Step;
  Status Run(const RunContext& /*run*/) override { return {}; }
};

// Tensor 0 is the input, and step i writes tensor i + 1.
struct Workload {
  TensorId Add(StepInfo info, int64_t elements = 16) {
    const auto id = static_cast<TensorId>(graph.tensors.size());
    graph.tensors.push_back({.shape = {elements}});
    info.outputs = {id};
    steps.push_back(std::make_unique<IdleStep>(std::move(info)));
    return id;
  }
  TensorId Compute(const std::vector<TensorId>& inputs) { return Add({.inputs = inputs}); }
  TensorId InPlace(TensorId x, int64_t elements = 16) {
    return Add({.inputs = {x}, .overwritable = {x}}, elements);
  }
  TensorId View(TensorId x) {
    return Add({.inputs = {x}, .is_view = true}, graph.tensors[x].shape[0]);
  }

  void Plan(const std::vector<TensorId>& outputs) {
    graph.outputs = outputs;
    plan = PlanArena(graph, MakeTensorTable(graph), steps);
  }
  Range Bytes(TensorId id) const { return BytesOf(plan.blocks[plan.tensor_blocks[id]]); }

  Graph graph = {.tensors = {{.shape = {16}}}, .inputs = {0}};
  Steps steps;
  ArenaPlan plan;
};

TEST(PlanArena, SharesOneBlockAlongViewsAndInPlaceSteps) {
  Workload p;
  const TensorId view = p.View(0);
  const TensorId first = p.InPlace(view);
  const TensorId last = p.View(p.InPlace(p.View(first)));
  p.Plan({last});
  EXPECT_EQ(p.Bytes(view), p.Bytes(0));
  EXPECT_EQ(p.Bytes(last), p.Bytes(first));
  EXPECT_EQ(p.plan.bytes, 128);
}

TEST(PlanArena, GivesEachInputAndOutputItsOwnBytes) {
  Workload p;
  const TensorId consumed = p.Compute({0});
  p.Plan({0, p.View(0), consumed, p.View(consumed), p.InPlace(consumed)});
  EXPECT_EQ(p.plan.bytes, 5 * 64);
}

TEST(PlanArena, DoesNotOverwriteWhatTheSameStepReadsThroughAView) {
  Workload p;
  const TensorId x = p.Compute({0});
  const TensorId residual = p.View(x);
  const TensorId y = p.Add({.inputs = {x, residual}, .overwritable = {residual}});
  p.Plan({y});
  EXPECT_FALSE(Overlap(p.Bytes(y), p.Bytes(x)));
}

// Each step marks the bytes that it writes, and must find the right marks in those that it reads.
TEST(PlanArena, KeepsEveryValueUntilItsLastUse) {
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Workload p;
    const auto recent = [&] {
      const auto count = static_cast<int>(p.graph.tensors.size());
      return count - 1 - static_cast<int>(random() % std::min(count, random() % 8 == 0 ? 99 : 3));
    };
    for (int i = 0; i < 80; ++i) {
      const TensorId x = recent();
      StepInfo info = {.inputs = {x, recent()}, .scratch_bytes = random() % 3 == 0 ? 100 : 0};
      if (random() % 2 == 0) info.overwritable = {x};
      random() % 3 == 0 ? p.View(x) : p.Add(info, random() % 4 == 0 ? 40 : 16);
    }
    p.Plan({recent(), recent(), static_cast<TensorId>(random() % 80)});

    std::vector<int> arena(p.plan.bytes, -1);
    std::vector<int> marks(p.graph.tensors.size());
    const auto write = [&](Range at, int mark) { std::fill_n(&arena[at.begin], at.size(), mark); };
    const auto intact = [&](TensorId id) {
      return std::all_of(arena.begin() + p.Bytes(id).begin, arena.begin() + p.Bytes(id).end,
                         [&](int mark) { return mark == marks[id]; });
    };
    write(p.Bytes(0), 0);
    for (int i = 0; i < 80; ++i) {
      const StepInfo& step = p.steps[i]->info();
      const TensorId output = i + 1;
      const auto scratch = [&] {
        if (step.scratch_bytes > 0) write(BytesOf(p.plan.blocks[p.plan.scratch_blocks[i]]), -1);
      };
      scratch();
      for (TensorId id : step.inputs) ASSERT_TRUE(intact(id)) << "step " << i;
      marks[output] = step.is_view ? marks[step.inputs[0]] : output;
      write(p.Bytes(output), marks[output]);
      scratch();
      for (TensorId id : step.inputs) {
        ASSERT_TRUE(intact(id) || std::ranges::count(step.overwritable, id) > 0) << "step " << i;
      }
    }
    for (TensorId id : p.graph.outputs) ASSERT_TRUE(intact(id));
    ASSERT_TRUE(intact(0));
  }
}

}  // namespace
}  // namespace baton::test
