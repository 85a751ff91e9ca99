#pragma once

#include <string>
#include <string_view>

namespace baton::test {

// One of the files that make_programs.py writes.
inline std::string ProgramPath(std::string_view name) {
  return BATON_SOURCE_DIR "/tests/executorch/programs/" + std::string(name);
}

}  // namespace baton::test
