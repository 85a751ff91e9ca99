// Times the ways of placing a model, to keep the fastest.

#include <algorithm>
#include <chrono>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/ascii.h"
#include "base/errors.h"
#include "inspect/diagnosis/shadow.h"
#include "inspect/diagnosis/verification.h"
#include "runtime/cache/would_recur.h"

namespace baton {
namespace {

constexpr size_t kMinTimedRuns = 3;
constexpr size_t kMaxTimedRuns = 25;
constexpr std::chrono::milliseconds kTimePerContender(200);

struct Contender {
  std::string name;
  std::vector<int> accelerators;
};

// The host goes first, so that it wins a tie.
std::vector<Contender> ListContenders(const Backends& backends) {
  std::vector<Contender> contenders = {{backends.host().name(), {}}};
  Contender together;
  for (int index = 0; index < backends.accelerator_count(); ++index) {
    if (backends.exclusions().contains({index})) continue;
    contenders.push_back({backends.accelerator(index).name(), {index}});
    together.name += Text(together.name.empty() ? "" : " then ", contenders.back().name);
    together.accelerators.push_back(index);
  }
  if (together.accelerators.size() > 1) contenders.push_back(together);
  return contenders;
}

Exclusions WithoutTheOthers(const Backends& backends, const Contender& contender,
                            const std::string& reason) {
  Exclusions exclusions = backends.exclusions();
  for (int index = 0; index < backends.accelerator_count(); ++index) {
    if (std::ranges::count(contender.accelerators, index) == 0) {
      exclusions.emplace(Assignment{index}, reason);
    }
  }
  return exclusions;
}

bool UsesAnAccelerator(const Environment& environment) {
  return std::ranges::any_of(environment.subgraphs, [](const Subgraph& subgraph) {
    return std::ranges::any_of(subgraph.placements(),
                               [](const NodePlacement& node) { return node.backend != kHost; });
  });
}

Result<double> MedianMilliseconds(Interpreter::Impl& interpreter) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + kTimePerContender;
  std::vector<double> times;
  while (times.size() < kMinTimedRuns ||
         (times.size() < kMaxTimedRuns && Clock::now() < deadline)) {
    const Clock::time_point start = Clock::now();
    BATON_RETURN_IF_ERROR(interpreter.Invoke());
    times.push_back(std::chrono::duration<double, std::milli>(Clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

class Contest {
 public:
  Contest(Interpreter::Impl& original, Sample sample) : original_(original), sample_(sample) {}

  // The winner lives as long as this does, so that its programs are not compiled again.
  Result<Exclusions> Run() {
    BATON_ASSIGN_OR_RETURN(recordings_, Record(original_, CpuDelegate(), sample_));
    std::string results;
    std::string outcomes;
    for (const Contender& contender : ListContenders(original_.backends)) {
      Result<Entry> entry = Enter(contender);
      was_fair_ &= WouldRecur(entry.status());
      const std::string outcome = entry.ok() ? Formatted("%.3g ms", entry->milliseconds)
                                             : std::string(entry.status().message());
      original_.log(LogLevel::kDetail, Text("timing ", contender.name, ": ", outcome));
      outcomes += Text("\n", contender.name, ": ", outcome);
      results +=
          Text(results.empty() ? "" : ", ", contender.name, " ", entry.ok() ? outcome : "unusable");
      if (entry.ok() && (!winner_ || entry->milliseconds < winner_->milliseconds)) {
        winner_ = *std::move(entry);
      }
    }
    if (!winner_) return BackendFailure("no placement can be used:", outcomes);
    return WithoutTheOthers(original_.backends, winner_->contender,
                            Text(winner_->contender.name, " is fastest: ", results));
  }

  // Whether no contender lost to a passing fault.
  bool was_fair() const { return was_fair_; }

 private:
  struct Entry {
    Contender contender;
    Shadow shadow = {};
    double milliseconds = 0;
  };

  Result<Entry> Enter(const Contender& contender) {
    const Backends& backends = original_.backends;
    Entry entry = {contender};
    BATON_ASSIGN_OR_RETURN(
        entry.shadow,
        MakeShadow(original_, {backends.delegates(),
                               WithoutTheOthers(backends, contender, "it is not being timed")}));
    BATON_ASSIGN_OR_RETURN(const Verification verification,
                           MoveWrongNodes(*entry.shadow, recordings_));
    verification.ApplyTo(original_);
    was_fair_ &= verification.lasting.size() == verification.wrong_nodes.size();
    if (!verification.wrong_nodes.empty()) {
      const auto& [where, reason] = *verification.wrong_nodes.begin();
      const Graph& graph = original_.subgraphs[where.graph].graph();
      original_.log(LogLevel::kWarning,
                    Text(backends.accelerator(where.accelerator).name(), " is kept from ",
                         Counted(std::ssize(verification.wrong_nodes), "node"), "; for ",
                         DescribeNode(graph, graph.nodes[where.node]), ", ", reason));
    }
    if (!contender.accelerators.empty() && !UsesAnAccelerator(*entry.shadow)) {
      return Unimplemented("it has no node that it computes rightly");
    }
    BATON_RETURN_IF_ERROR(RunOnSample(*entry.shadow, original_, sample_));
    BATON_ASSIGN_OR_RETURN(entry.milliseconds, MedianMilliseconds(*entry.shadow));
    return entry;
  }

  Interpreter::Impl& original_;
  Sample sample_;
  std::vector<Recording> recordings_;
  std::optional<Entry> winner_;
  bool was_fair_ = true;
};

}  // namespace

Status ChooseFastest(Interpreter& interpreter, Sample sample) try {
  Interpreter::Impl& impl = Interpreter::Impl::Of(interpreter);
  const MemoryBudget::Scope limited(impl.model->budget.get());
  BATON_RETURN_IF_ERROR(impl.selected().Refresh());
  if (impl.backends.accelerator_count() == 0) return {};

  const Digest question = QuestionAbout(impl, "Which backends are fastest?")
                              .Add(impl.backends.host().description())
                              .Add(impl.threads->size())
                              .Add(impl.allow_fallback ? 1 : 0)
                              .Finish();
  Contest contest(impl, sample);
  std::optional<Exclusions> choice = impl.cache.Recall(question);
  if (!choice) {
    BATON_ASSIGN_OR_RETURN(choice, contest.Run());
    if (contest.was_fair()) impl.cache.Remember(question, *choice);
  }
  impl.backends.Exclude(*choice);
  return impl.selected().Refresh();
} catch (...) {
  return StatusOfException();
}

}  // namespace baton
