#include "import/side_files.h"

#include <dirent.h>

#include <algorithm>
#include <system_error>

#include "base/as_text.h"
#include "base/cleanup.h"
#include "base/errors.h"
#include "base/mapped_file.h"
#include "base/paths.h"
#include "graph/folding_allowance.h"
#include "import/foreign_files.h"

namespace baton {
namespace {

namespace fs = std::filesystem;

bool LiesInside(const fs::path& file, const fs::path& folder) {
  return !folder.empty() && std::ranges::mismatch(folder, file).in1 == folder.end();
}

}  // namespace

SideFiles::SideFiles(const std::string& model, const std::string& folder)
    : model_(model), folder_(folder) {
  if (folder.empty() && !model.empty())
    folder_ = model_.has_parent_path() ? model_.parent_path() : ".";
}

Result<SharedBytes> SideFiles::Open(std::string_view path) {
  // A file is mapped, hashed and compiled once, however the model spells its path.
  const fs::path relative = fs::path(path).lexically_normal();
  const std::string key = relative.generic_string();
  if (const auto known = opened_.find(key); known != opened_.end()) return known->second;
  const auto outside = [&] {
    return InvalidArgument("its data file ", Quoted(path), " lies outside the model's folder");
  };
  if (relative.has_root_path() || (!relative.empty() && *relative.begin() == ".."))
    return outside();
  if (folder_.empty()) {
    return InvalidArgument("it keeps weights in ", Quoted(path),
                           "; load it from a file, or set ModelOptions::data_directory");
  }
  std::error_code error;
  const fs::path file = fs::canonical(PathIn(folder_.native(), key), error);
  if (error || path.find('\0') != std::string_view::npos || !fs::is_regular_file(file, error)) {
    return InvalidArgument("its data file ", Quoted(path), " is missing from ", folder_.string());
  }
  // A download cache may link both the model and its data to another folder.
  if (!LiesInside(file, fs::canonical(folder_, error)) &&
      !LiesInside(file, fs::canonical(model_, error).parent_path())) {
    return outside();
  }
  BATON_ASSIGN_OR_RETURN(SharedBytes bytes, MapFile(file.string()));
  BATON_RETURN_IF_ERROR(
      CheckNotLfsPointer(AsText(bytes.span()), Text("its data file ", Quoted(path))));
  opened_.emplace(key, bytes);
  FoldingAllowance::Extend(bytes.size());
  return bytes;
}

Result<NamedFiles> SideFiles::OpenAll(std::string_view extension) {
  if (folder_.empty()) return opened_;
  std::error_code error;
  const fs::path twin = model_.filename().replace_extension(extension);
  const bool has_twin =
      !model_.empty() && fs::exists(PathIn(folder_.native(), twin.native()), error);
  // libstdc++'s directory_iterator ends the process if it runs out of memory.
  DIR* const listing = opendir(folder_.c_str());
  if (listing == nullptr) return opened_;
  const Cleanup closer([listing] { closedir(listing); });
  // NOLINTNEXTLINE(concurrency-mt-unsafe): its own stream.
  while (const dirent* entry = readdir(listing)) {
    const fs::path name = entry->d_name;
    if (has_twin ? name == twin : name.extension() == extension) {
      BATON_RETURN_IF_ERROR(Open(name.string()).status());
    }
  }
  return opened_;
}

}  // namespace baton
