#include "tests/support/temporary_folder.h"

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include <gtest/gtest.h>

#include "tests/support/seeds.h"

namespace baton::test {

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "baton test é-XXXXXX";
  EXPECT_NE(mkdtemp(pattern.data()), nullptr);
  root_ = pattern;
}

TemporaryFolder::~TemporaryFolder() { std::filesystem::remove_all(root_); }

std::string TemporaryFolder::Write(std::string_view name, std::string_view content) const {
  EXPECT_TRUE(std::ofstream(Path(name), std::ios::binary) << content) << name;
  OfferSeed("input_file", content);
  return Path(name);
}

std::vector<std::string> TemporaryFolder::List(std::string_view folder) const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(root_ / folder)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

std::string ReadFile(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  EXPECT_TRUE(file.is_open()) << path;
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace baton::test
