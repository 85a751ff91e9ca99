#include "delegates/htp/compiler/scheduling/parallelization.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <numeric>
#include <set>

namespace baton::htp {
namespace {

constexpr int64_t kVectorThreads = 4;
// Of the operands that a thread should have, to be worth waking.
constexpr int64_t kLeastShareBytes = 8 << 10;

// The axis of the output whose cuts leave the threads the least to do, of those that have to read
// the least. The outer one wins a tie, for its longer runs.
std::vector<Box> Shares(const Command& command, const Operation& operation) {
  const Box all = BoxOf(command.output);
  int64_t bytes = BytesOf(command.output);
  for (const View& input : command.inputs) bytes += BytesOf(input);
  const int64_t threads = std::clamp<int64_t>(bytes / kLeastShareBytes, 1, kVectorThreads);

  std::vector<Box> best = {all};
  int64_t least = INT64_MAX;
  for (int axis = 0; axis < kRank; ++axis) {
    const Range range = all.along(axis);
    // Threads do not share a vector of outputs.
    const int64_t granule = axis < kChannels        ? 1
                            : operation.granule > 1 ? operation.granule
                                                    : kVectorBytes;
    const int64_t granules = CeilDiv(range.size(), granule);
    const int64_t count = std::min(threads, granules);
    std::vector<Box> shares;
    int64_t cost = 0;
    for (int64_t i = 0; i < count; ++i) {
      const Range own = Share(granules, i, count);
      const Box& share = shares.emplace_back(
          all.With(axis, {range.begin + own.begin * granule,
                          std::min(range.begin + own.end * granule, range.end)}));
      int64_t touched = share.volume() * command.output.element_bytes();
      for (size_t k = 0; k < operation.reads.size(); ++k) {
        touched += operation.reads[k].Needs(share).volume() * command.inputs[k].element_bytes();
      }
      cost = std::max(cost, touched);
    }
    // An inner axis has to be clearly better.
    if (cost < least - least / 4) {
      least = cost;
      best = shares;
    }
  }
  return best;
}

std::vector<Command> Divided(const Step& step) {
  if (step.operation == nullptr) return step.commands;
  const Command& whole = step.commands.front();
  std::vector<Command> commands;
  for (const Box& share : Shares(whole, *step.operation)) {
    Command& command = commands.emplace_back(whole);
    command.output = PartOf(whole.output, share);
    for (size_t i = 0; i < step.operation->reads.size(); ++i) {
      if (!whole.inputs[i].present()) continue;
      command.inputs[i] = PartOf(whole.inputs[i], step.operation->reads[i].Needs(share));
    }
  }
  return commands;
}

// For each byte of each memory, the first wave that may next read it, and the first that may write.
class Hazards {
 public:
  int64_t FirstWaveFor(const Step& step) {
    int64_t wave = 0;
    Visit(step, [&](Stretch first, Stretch end, bool writes) {
      for (; first != end; ++first) {
        wave = std::max(wave, writes ? first->second.writable : first->second.readable);
      }
    });
    return wave;
  }

  // `wave` is no earlier than the first for the step.
  void Record(const Step& step, int64_t wave) {
    Visit(step, [&](Stretch first, Stretch end, bool writes) {
      if (writes) {
        // They are now alike. Left apart, each later step would visit the cuts of all before it.
        first->second.readable = wave + 1;
        stretches_.erase(std::next(first), end);
      }
      for (; first != end; ++first) {
        first->second.writable = std::max(first->second.writable, wave + 1);
      }
    });
  }

 private:
  struct Marks {
    int64_t readable = 0;
    int64_t writable = 0;
  };
  using Stretch = std::map<int64_t, Marks>::iterator;

  template <typename Visitor>
  void Visit(const Step& step, Visitor visit) {
    const auto over = [&](const View& view, int64_t beyond, bool writes) {
      if (view.space != Space::kVtcm && view.space != Space::kDdr) return;
      const Box box = BoxOf(view);
      const int64_t base = int64_t{static_cast<int>(view.space)} << 32;
      const int64_t last = PartOf(view, box.Plus(box.size).Minus({1, 1, 1, 1})).address;
      visit(Split(base + view.address), Split(base + last + view.element_bytes() + beyond), writes);
    };
    // A kernel ignores what it reads past an input, but a write there would still be a data race.
    const int64_t overread = step.operation != nullptr ? kVectorBytes : 0;
    for (const Command& command : step.commands) {
      for (const View& input : command.inputs) over(input, overread, false);
      over(command.output, 0, true);
    }
  }

  Stretch Split(int64_t at) {
    return stretches_.emplace(at, std::prev(stretches_.upper_bound(at))->second).first;
  }

  std::map<int64_t, Marks> stretches_ = {{0, {}}};  // By where they start.
};

// Each task starts as early as it can. A transfer waits for a wave that computes, if there is one
// yet, and so costs no time of its own.
std::vector<int64_t> OverlappingWaves(const std::vector<Step>& steps) {
  std::vector<int64_t> waves;
  std::set<int64_t> computing;
  Hazards hazards;
  for (const Step& step : steps) {
    int64_t wave = hazards.FirstWaveFor(step);
    if (step.operation != nullptr) computing.insert(wave);
    if (const auto next = computing.lower_bound(wave); next != computing.end()) wave = *next;
    hazards.Record(step, wave);
    waves.push_back(wave);
  }
  return waves;
}

}  // namespace

std::vector<Command> Parallelize(const std::vector<Step>& steps, const Options& options) {
  std::vector<int64_t> numbers(steps.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  if (options.level >= Level::kOverlapped) numbers = OverlappingWaves(steps);
  std::map<int64_t, std::vector<Command>> waves;
  for (size_t i = 0; i < steps.size(); ++i) {
    std::ranges::copy(Divided(steps[i]), std::back_inserter(waves[numbers[i]]));
  }
  std::vector<Command> commands;
  for (const auto& [number, wave] : waves) {
    commands.insert(commands.end(), wave.begin(), wave.end());
    commands.back().ends_wave = 1;
  }
  return commands;
}

}  // namespace baton::htp
