// The files beside a model in which it keeps weights.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/bytes.h"
#include "baton/status.h"

namespace baton {

// By their paths from the model's folder.
using NamedFiles = std::map<std::string, SharedBytes, std::less<>>;

class SideFiles {
 public:
  // With no `folder`, that of `model` is used. With neither, there are no files.
  SideFiles(const std::string& model, const std::string& folder);
  // Those that a compiled file holds.
  explicit SideFiles(NamedFiles files) : opened_(std::move(files)) {}

  // `path` comes from the model, and so may not lead out of the folder.
  Result<SharedBytes> Open(std::string_view path);
  // For a format that does not name its files: the one that is named like the model but for its
  // `extension`, or else all that have it.
  Result<NamedFiles> OpenAll(std::string_view extension);

  const NamedFiles& opened() const { return opened_; }

 private:
  std::filesystem::path model_;
  std::filesystem::path folder_;
  NamedFiles opened_;
};

}  // namespace baton
