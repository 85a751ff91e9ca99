#include "runtime/cache/entry_store.h"

#include <filesystem>
#include <system_error>
#include <utility>

#include "base/draft_file.h"
#include "base/errors.h"
#include "base/mapped_file.h"
#include "base/paths.h"

namespace baton {
namespace {

// An entry is only ever replaced by a rename, which leaves a mapping of the old one as it was.
Result<CacheEntry> MapEntry(const std::string& path, const Digest& key) {
  const Result<SharedBytes> bytes = MapFile(path);
  return bytes.ok() ? DecodeEntry(*bytes, key) : Within("is unreadable", bytes.status());
}

}  // namespace

EntryStore::EntryStore(const CompiledFile* compiled, std::string directory, const Logger& log)
    : compiled_(compiled), directory_(std::move(directory)), log_(log) {
  if (!can_write()) return;
  if (const Status status = CreateFolder(directory_); !status.ok()) Complain(status);
}

bool EntryStore::Read(const Digest& key, std::string_view what, const User& use) const {
  // Nothing mends a compiled file, so the user has to hear of its damage.
  if (compiled_ != nullptr && compiled_->listings.contains(key) &&
      Offer(DecodeEntry(compiled_->listings.at(key).entry, key), "the compiled file's cache entry",
            what, LogLevel::kWarning, use)) {
    return true;
  }
  const std::string path = PathOf(key);
  std::error_code ignored;
  return can_write() && std::filesystem::is_regular_file(path, ignored) &&
         Offer(MapEntry(path, key), Text("the cache entry ", path), what, LogLevel::kDetail, use);
}

bool EntryStore::Offer(const Result<CacheEntry>& entry, std::string_view name,
                       std::string_view what, LogLevel level_of_damage, const User& use) const {
  if (!entry.ok()) {
    const bool is_stale = entry.status().code() == StatusCode::kUnimplemented;
    log_(is_stale ? LogLevel::kDetail : level_of_damage,
         Text("ignoring ", name, " for ", what, ", which ", entry.status().message()));
    return false;
  }
  const Status used = use(*entry);
  log_(LogLevel::kDetail, used.ok() ? Text("read ", what, " from ", name)
                                    : Text("ignoring ", name, " for ", what, ": ", used.message()));
  return used.ok();
}

void EntryStore::Write(const CacheEntry& entry, std::string_view what) {
  if (const Status status = TryToWrite(entry); !status.ok()) return Complain(status);
  log_(LogLevel::kDetail, Text("wrote ", what, " to the cache entry ", PathOf(entry.key)));
}

Status EntryStore::TryToWrite(const CacheEntry& entry) const {
  // The folder may be deleted at any time.
  BATON_RETURN_IF_ERROR(CreateFolder(directory_));
  BATON_ASSIGN_OR_RETURN(const Pieces encoded, EncodeEntry(entry));
  return encoded.WriteTo(PathOf(entry.key), DraftFile::Kind::kDisposable);
}

std::string EntryStore::PathOf(const Digest& key) const {
  return PathIn(directory_, Text(key, ".entry"));
}

void EntryStore::Complain(const Status& failure) {
  log_(std::exchange(has_warned_, true) ? LogLevel::kDetail : LogLevel::kWarning,
       Text("the cache is not being kept: ", failure.message()));
}

}  // namespace baton
