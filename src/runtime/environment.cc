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
}

}  // namespace baton
