// The format of a file that holds a model's original bytes and cache entries for it.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "base/digest.h"
#include "baton/status.h"
#include "import/side_files.h"
#include "runtime/cache/entry.h"
#include "runtime/cache/pieces.h"

namespace baton {

struct ListedEntry {
  std::string delegate;  // Empty for a decision.
  CacheEntry entry;
};

Result<Pieces> EncodeCompiledFile(const SharedBytes& model, std::span<const ListedEntry> entries,
                                  const NamedFiles& side_files = {});

struct CompiledFile {
  struct Listing {
    std::string delegate;  // Empty for a decision.
    // For DecodeEntry. It is empty if the file ends before it does.
    SharedBytes entry;
  };

  SharedBytes model = {};
  Digest model_digest = {};
  std::map<Digest, Listing> listings = {};
  NamedFiles side_files = {};
};

bool IsCompiledFile(const SharedBytes& bytes);

// Checks all but the entries, whose damage need not stop a load.
Result<CompiledFile> DecodeCompiledFile(const SharedBytes& bytes, std::string_view name);

}  // namespace baton
