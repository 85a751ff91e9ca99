#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/digest.h"
#include "baton/log.h"
#include "baton/status.h"
#include "runtime/cache/compiled_file.h"
#include "runtime/cache/entry.h"

namespace baton {

// Where entries outlast a process: the compiled file that a model came from, and a cache directory.
// No failure in either is an error. `what` names an entry's content in the log.
class EntryStore {
 public:
  // `compiled` may be null, and `directory` empty.
  EntryStore(const CompiledFile* compiled, std::string directory, const Logger& log);

  bool can_read() const { return compiled_ != nullptr || can_write(); }
  bool can_write() const { return !directory_.empty(); }

  // Offers `use` the intact entries with this key until it takes one. Returns whether it did.
  using User = std::function<Status(const CacheEntry&)>;
  bool Read(const Digest& key, std::string_view what, const User& use) const;

  void Write(const CacheEntry& entry, std::string_view what);

 private:
  std::string PathOf(const Digest& key) const;
  bool Offer(const Result<CacheEntry>& entry, std::string_view name, std::string_view what,
             LogLevel level_of_damage, const User& use) const;
  Status TryToWrite(const CacheEntry& entry) const;
  void Complain(const Status& failure);

  const CompiledFile* compiled_;
  std::string directory_;
  const Logger& log_;
  bool has_warned_ = false;
};

}  // namespace baton
