// The format of one thing that the cache keeps, in a file of its own or inside a compiled file.
#pragma once

#include "base/bytes.h"
#include "base/digest.h"
#include "baton/status.h"
#include "runtime/cache/pieces.h"
#include "runtime/delegation/exclusions.h"

namespace baton {

// The key says which of the two it has.
struct CacheEntry {
  Digest key = {};
  SharedBytes program = {};
  Exclusions decision = {};
};

Result<Pieces> EncodeEntry(const CacheEntry& entry);

// An error goes on from the entry's name: "is damaged: ...". A later format is kUnimplemented.
Result<CacheEntry> DecodeEntry(const SharedBytes& bytes, const Digest& key);

}  // namespace baton
