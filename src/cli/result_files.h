#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/draft_file.h"  // IWYU pragma: export
#include "baton/status.h"

namespace baton::cli {

// A file that holds `text` and then `bytes`.
struct ResultFile {
  std::string path;
  std::string text;
  std::span<const std::byte> bytes = {};
};

// Whether WriteResults could start on `path`, so that a command can fail before its work.
Status CheckWritable(const std::string& path);

// Writes the files under temporary names and renames them once all are complete, so that a failed
// write leaves earlier results as they were. Standard output, a device or a pipe is written
// directly.
Status WriteResults(std::span<const ResultFile> files);

}  // namespace baton::cli
