#pragma once

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace baton::test {

// One of the files that make_programs.py writes.
inline std::string ProgramPath(std::string_view name) {
  return BATON_SOURCE_DIR "/tests/executorch/programs/" + std::string(name);
}

// The sorted names of the programs that have a file with this extension.
inline std::vector<std::string> ProgramsWith(std::string_view extension) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(ProgramPath(""))) {
    if (entry.path().extension() == extension) names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace baton::test
