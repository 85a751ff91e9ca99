#include "runtime/cache/cache.h"

#include <algorithm>
#include <set>
#include <string_view>

#include "base/errors.h"
#include "baton/version.h"

namespace baton {
namespace {

// An app may resize without end. Once partitions with this many nodes are kept, later ones can be
// exported only while they are in use.
constexpr int64_t kMostKeptNodes = 20'000;

constexpr std::string_view kDecision = "a decision";

std::string DescribeProgram(const Accelerator& accelerator, const Graph& partition) {
  return Text(accelerator.name(), "'s program of ", Counted(std::ssize(partition.nodes), "node"));
}

Result<Cache::Instance> Instantiate(std::shared_ptr<const Program> program) {
  BATON_ASSIGN_OR_RETURN(std::unique_ptr<Executor> executor, program->Instantiate());
  return Cache::Instance{std::move(program), std::move(executor)};
}

}  // namespace

Cache::Cache(Model::Impl& model, const Backends& backends, const std::string& directory,
             const Logger& log)
    : model_(model),
      backends_(backends),
      log_(log),
      store_(model.compiled ? &*model.compiled : nullptr, model.file.size() > 0 ? directory : "",
             log) {}

Digest Cache::KeyOf(const Slot& slot) const {
  const auto& [accelerator, digest] = slot;
  Hasher hasher;
  hasher.Add("program").Add(Version()).Add(model_.FileDigest());
  return hasher.Add(accelerator->name()).Add(accelerator->fingerprint()).Add(digest).Finish();
}

Digest Cache::KeyOf(const Digest& question) const {
  Hasher hasher;
  hasher.Add("decision").Add(Version()).Add(model_.FileDigest());
  return hasher.Add(backends_.Fingerprint()).Add(question).Finish();
}

Result<Cache::Instance> Cache::Obtain(const Accelerator& accelerator, const Graph& partition,
                                      const Digest& digest) {
  if (auto shared = model_.programs.Find(accelerator, digest))
    return Instantiate(std::move(shared));
  BATON_ASSIGN_OR_RETURN(Instance instance, RestoreOrCompile({&accelerator, digest}, partition));
  model_.programs.Add(accelerator, digest, instance.program);
  return instance;
}

Result<Cache::Instance> Cache::RestoreOrCompile(const Slot& slot, const Graph& partition) {
  const Accelerator& accelerator = *slot.first;
  if (store_.can_read()) {
    Instance instance;
    const std::string what = DescribeProgram(accelerator, partition);
    is_stored_[slot] = store_.Read(KeyOf(slot), what, [&](const CacheEntry& entry) -> Status {
      BATON_ASSIGN_OR_RETURN(auto program, accelerator.Restore(partition, entry.program, log_));
      BATON_ASSIGN_OR_RETURN(instance, Instantiate(std::move(program)));
      return {};
    });
    if (is_stored_[slot]) return instance;
    log_(LogLevel::kDetail,
         Text("compiling ", what,
              ": no cache entry suits these shapes, options, device and version of Baton"));
  }
  BATON_ASSIGN_OR_RETURN(auto program, accelerator.Compile(partition, log_));
  return Instantiate(std::move(program));
}

void Cache::Keep(const Accelerator& accelerator, Graph partition, const Digest& digest,
                 const std::shared_ptr<const Program>& program) {
  const Slot slot = {&accelerator, digest};
  if (store_.can_write()) Store(slot, *program, DescribeProgram(accelerator, partition));
  Kept& kept = kept_[slot];
  kept.program = program;
  if (kept.partition || kept_nodes_ >= kMostKeptNodes) return;
  kept_nodes_ += std::ssize(partition.nodes);
  kept.partition = std::move(partition);
}

void Cache::Store(const Slot& slot, const Program& program, const std::string& what) {
  const Digest key = KeyOf(slot);
  if (!is_stored_.contains(slot)) {
    is_stored_[slot] = store_.Read(key, what, [](const CacheEntry& /*entry*/) { return Status(); });
  }
  if (std::exchange(is_stored_[slot], true)) return;
  const Result<SharedBytes> saved = program.Save();
  if (saved.ok()) return store_.Write({.key = key, .program = *saved}, what);
  log_(saved.status().code() == StatusCode::kUnimplemented ? LogLevel::kDetail : LogLevel::kWarning,
       Text("the cache cannot keep ", slot.first->name(),
            "'s programs: ", saved.status().message()));
}

std::optional<Exclusions> Cache::Recall(const Digest& question) {
  if (!answers_.contains(question) && store_.can_read()) {
    store_.Read(KeyOf(question), kDecision, [&](const CacheEntry& entry) -> Status {
      BATON_RETURN_IF_ERROR(CheckAnswer(entry.decision));
      answers_[question] = entry.decision;
      return {};
    });
  }
  const auto found = answers_.find(question);
  if (found == answers_.end()) return std::nullopt;
  return found->second;
}

Status Cache::CheckAnswer(const Exclusions& answer) const {
  const std::vector<Graph>& graphs = model_.module.graphs;
  const auto is_index = [](int index, int64_t count) { return index >= 0 && index < count; };
  for (const auto& [where, reason] : answer) {
    const bool has_nodes = where == Assignment{where.accelerator} ||
                           (is_index(where.graph, std::ssize(graphs)) &&
                            is_index(where.node, std::ssize(graphs[where.graph].nodes)));
    if (!has_nodes || !is_index(where.accelerator, backends_.accelerator_count())) {
      return InvalidArgument("it names a delegate or a node that does not exist");
    }
  }
  return {};
}

void Cache::Remember(const Digest& question, const Exclusions& answer) {
  if (answers_.contains(question) && answers_[question] == answer) return;
  answers_[question] = answer;
  if (store_.can_write()) store_.Write({.key = KeyOf(question), .decision = answer}, kDecision);
}

Result<std::vector<ListedEntry>> Cache::Export() {
  std::vector<ListedEntry> entries;
  for (const auto& [slot, kept] : kept_) {
    const auto& [accelerator, digest] = slot;
    std::shared_ptr<const Program> program = kept.program.lock();
    if (program == nullptr) {
      if (!kept.partition) continue;
      BATON_ASSIGN_OR_RETURN(const Instance again, Obtain(*accelerator, *kept.partition, digest));
      program = again.program;
    }
    const Result<SharedBytes> saved = program->Save();
    if (saved.ok()) {
      entries.push_back({accelerator->name(), {KeyOf(slot), *saved}});
      continue;
    }
    const Status failure =
        Within(Text(accelerator->name(), "'s partitions cannot be saved"), saved.status());
    if (failure.code() != StatusCode::kUnimplemented) return failure;
    log_(LogLevel::kWarning, Text(failure.message(), "; each load will compile them"));
  }
  for (const auto& [question, answer] : answers_) {
    entries.push_back({"", {.key = KeyOf(question), .decision = answer}});
  }
  // Slots are in the order of addresses, which differs from one process to the next.
  std::ranges::sort(entries, {}, [](const ListedEntry& listed) { return listed.entry.key; });
  return entries;
}

void Cache::WarnOfUnusedPrograms() const {
  if (!model_.compiled) return;
  std::set<std::string_view> delegates;
  for (const auto& [key, listing] : model_.compiled->listings) {
    if (!listing.delegate.empty()) delegates.insert(listing.delegate);
  }
  for (int index = 0; index < backends_.accelerator_count(); ++index) {
    if (delegates.contains(backends_.accelerator(index).name())) return;
  }
  std::string names;
  for (std::string_view name : delegates) names += Text(names.empty() ? "" : ", ", Quoted(name));
  if (names.empty()) return;
  log_(LogLevel::kWarning,
       Text("the compiled file has partitions only for delegates that were not chosen: ", names));
}

}  // namespace baton
