#include "runtime/environment.h"

#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace baton {
namespace {

Logger WithoutRepeatedWarnings(Logger log) {
  if (!log) return [](LogLevel /*level*/, std::string_view /*message*/) {};
  return [log = std::move(log), given = std::set<std::string>()](LogLevel level,
                                                                 std::string_view message) mutable {
    if (level != LogLevel::kWarning || given.emplace(message).second) log(level, message);
  };
}

Digest QuestionOfWrongNodes() { return Hasher().Add("Which nodes are wrong?").Finish(); }

}  // namespace

Environment::Environment(std::shared_ptr<Model::Impl> loaded, const InterpreterOptions& options,
                         std::unique_ptr<ThreadPool> pool)
    : model(std::move(loaded)),
      log(WithoutRepeatedWarnings(options.log)),
      backends(options.delegates),
      allow_fallback(options.allow_fallback),
      cache(*model, backends, options.cache_directory, log),
      threads(std::move(pool)),
      variable_shapes(model->module) {
  for (int index = 0; index < std::ssize(model->module.graphs); ++index) {
    subgraphs.emplace_back(*this, index);
  }
  if (backends.accelerator_count() > 0) {
    backends.Exclude(cache.Recall(QuestionOfWrongNodes()).value_or(Exclusions()));
  }
}

void Environment::ExcludeForGood(const Exclusions& wrong) {
  if (wrong.empty()) return;
  backends.Exclude(wrong);
  Exclusions known = cache.Recall(QuestionOfWrongNodes()).value_or(Exclusions());
  known.insert(wrong.begin(), wrong.end());
  cache.Remember(QuestionOfWrongNodes(), known);
}

}  // namespace baton
