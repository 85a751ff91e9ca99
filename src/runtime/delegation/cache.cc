#include "runtime/delegation/cache.h"

#include "base/errors.h"

namespace baton {

Result<std::shared_ptr<const Program>> Cache::Obtain(const Accelerator& accelerator,
                                                     const Graph& partition, const Digest& digest) {
  std::shared_ptr<const Program> program = model_.programs.Find(accelerator, digest);
  if (program != nullptr) return program;
  BATON_ASSIGN_OR_RETURN(program, accelerator.Compile(partition, log_));
  model_.programs.Add(accelerator, digest, program);
  return program;
}

std::optional<Exclusions> Cache::Recall(const Digest& question) {
  const auto found = answers_.find(question);
  if (found == answers_.end()) return std::nullopt;
  return found->second;
}

void Cache::Remember(const Digest& question, const Exclusions& answer) {
  answers_[question] = answer;
}

}  // namespace baton
