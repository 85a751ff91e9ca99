#pragma once

#include <map>
#include <memory>
#include <optional>

#include "backend/accelerator.h"
#include "base/digest.h"
#include "baton/log.h"
#include "baton/status.h"
#include "runtime/delegation/exclusions.h"
#include "runtime/model_impl.h"

namespace baton {

// Saves one interpreter from compiling or deciding anything twice. Digests need only tell apart the
// partitions, or the questions, of one model.
class Cache {
 public:
  Cache(Model::Impl& model, const Logger& log) : model_(model), log_(log) {}

  // The program of a partition, which is compiled only if there is none to be had.
  Result<std::shared_ptr<const Program>> Obtain(const Accelerator& accelerator,
                                                const Graph& partition, const Digest& digest);

  std::optional<Exclusions> Recall(const Digest& question);
  void Remember(const Digest& question, const Exclusions& answer);

 private:
  Model::Impl& model_;
  const Logger& log_;
  std::map<Digest, Exclusions> answers_;
};

}  // namespace baton
