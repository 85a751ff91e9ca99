// Paths are joined as text. If memory runs out in std::filesystem::path's operator/, and the left
// side ends in a slash, libstdc++ 12 frees a wild pointer.
#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace baton {

// `name` is relative.
inline std::string PathIn(std::string_view folder, std::string_view name) {
  return Text(folder, folder.empty() || folder.ends_with('/') ? "" : "/", name);
}

inline std::string PathBeside(std::string_view file, std::string_view name) {
  return PathIn(file.substr(0, file.rfind('/') + 1), name);
}

}  // namespace baton
