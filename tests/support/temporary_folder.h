#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace baton::test {

// An empty folder that is removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string Path(std::string_view name) const { return root_ / name; }
  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view content) const;
  // The names in a folder inside this one, sorted.
  std::vector<std::string> List(std::string_view folder = "") const;

 private:
  std::filesystem::path root_;
};

std::string ReadFile(const std::string& path);

}  // namespace baton::test
