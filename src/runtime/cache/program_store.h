#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "backend/accelerator.h"
#include "base/digest.h"

namespace baton {

// The programs that a model's interpreters are using, so that they can share them. It keeps none
// alive, and is thread-safe.
class ProgramStore {
 public:
  // Null if there is none.
  std::shared_ptr<const Program> Find(const Accelerator& accelerator, const Digest& partition) {
    const std::scoped_lock lock(mutex_);
    const auto found = programs_.find({&accelerator, partition});
    return found != programs_.end() ? found->second.lock() : nullptr;
  }

  void Add(const Accelerator& accelerator, const Digest& partition,
           const std::shared_ptr<const Program>& program) {
    const std::scoped_lock lock(mutex_);
    programs_[{&accelerator, partition}] = program;
    if (programs_.size() < 2 * size_when_swept_) return;
    std::erase_if(programs_, [](const auto& entry) { return entry.second.expired(); });
    size_when_swept_ = programs_.size();
  }

 private:
  std::mutex mutex_;
  // An accelerator outlives its programs, so its address is not reused while one of them lives.
  std::map<std::pair<const Accelerator*, Digest>, std::weak_ptr<const Program>> programs_;
  size_t size_when_swept_ = 1;
};

}  // namespace baton
