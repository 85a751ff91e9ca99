#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "backend/accelerator.h"
#include "base/digest.h"
#include "baton/log.h"
#include "baton/status.h"
#include "runtime/cache/compiled_file.h"
#include "runtime/cache/entry_store.h"
#include "runtime/delegation/backends.h"
#include "runtime/delegation/exclusions.h"
#include "runtime/model_impl.h"

namespace baton {

// Saves one interpreter from compiling or deciding what it, another interpreter or an earlier
// process already has. Digests need only tell apart the partitions, or the questions, of one model.
class Cache {
 public:
  struct Instance {
    std::shared_ptr<const Program> program = {};
    std::unique_ptr<Executor> executor = {};
  };

  // `directory` may be empty. It is not used for a model that has no file to know it by.
  Cache(Model::Impl& model, const Backends& backends, const std::string& directory,
        const Logger& log);

  // The program of a partition, which is compiled only if there is none to be had that works.
  Result<Instance> Obtain(const Accelerator& accelerator, const Graph& partition,
                          const Digest& digest);
  // Says that a program from Obtain is part of a final placement, and so will be wanted again.
  void Keep(const Accelerator& accelerator, Graph partition, const Digest& digest,
            const std::shared_ptr<const Program>& program);

  // An answer holds only for the same accelerators in the same order.
  std::optional<Exclusions> Recall(const Digest& question);
  void Remember(const Digest& question, const Exclusions& answer);

  // All that was kept, recalled or remembered. It warns of programs that cannot be saved.
  Result<std::vector<ListedEntry>> Export();

  // If the model's compiled file has programs, but none of any of the accelerators.
  void WarnOfUnusedPrograms() const;

 private:
  // A partition of one accelerator.
  using Slot = std::pair<const Accelerator*, Digest>;

  // A program that is out of use is not kept alive, as it may hold a device's memory. Export makes
  // it again from its partition.
  struct Kept {
    std::weak_ptr<const Program> program = {};
    std::optional<Graph> partition = {};
  };

  Digest KeyOf(const Slot& slot) const;
  Digest KeyOf(const Digest& question) const;
  Result<Instance> RestoreOrCompile(const Slot& slot, const Graph& partition);
  void Store(const Slot& slot, const Program& program, const std::string& what);
  Status CheckAnswer(const Exclusions& answer) const;

  Model::Impl& model_;
  const Backends& backends_;
  const Logger& log_;
  EntryStore store_;
  // Whether the store has the program. That is not known of one that another interpreter made.
  std::map<Slot, bool> is_stored_;
  std::map<Slot, Kept> kept_;
  int64_t kept_nodes_ = 0;
  std::map<Digest, Exclusions> answers_;
};

}  // namespace baton
