#include "cli/result_files.h"

#include <array>
#include <list>

#include "base/draft_file.h"
#include "base/errors.h"

namespace baton::cli {

Status CheckWritable(const std::string& path) {
  DraftFile draft(path);
  // Opening and closing a pipe would end its reader.
  return draft.is_stream() ? Status() : draft.Write({});
}

Status WriteResults(std::span<const ResultFile> files) {
  std::list<DraftFile> drafts;
  for (const ResultFile& file : files) {
    const std::array pieces = {std::as_bytes(std::span(file.text)), file.bytes};
    BATON_RETURN_IF_ERROR(drafts.emplace_back(file.path).Write(pieces));
  }
  for (DraftFile& draft : drafts) BATON_RETURN_IF_ERROR(draft.Commit());
  return {};
}

std::ostream& TextBeside(std::initializer_list<std::optional<std::string>> results,
                         const Console& console) {
  for (const std::optional<std::string>& path : results) {
    if (path && IsSameFile(*path, "/dev/stdout")) return console.err;
  }
  return console.out;
}

}  // namespace baton::cli
