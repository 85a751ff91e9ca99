#pragma once

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <ostream>
#include <span>
#include <string>

#include "base/draft_file.h"  // IWYU pragma: export
#include "baton/status.h"
#include "cli/console.h"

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

// Where text for people goes: to standard output, unless one of these results does.
std::ostream& TextBeside(std::initializer_list<std::optional<std::string>> results,
                         const Console& console);

}  // namespace baton::cli
