// Finds a plugin's table, and checks it.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "baton/plugin.h"
#include "baton/status.h"

namespace baton::plugin {

// A plugin whose table has all that is required. It stays loaded while a copy of this lives.
struct Library {
  static Result<Library> Load(const std::string& path);
  static Result<Library> Linked(const BatonPlugin& table);

  std::vector<std::string_view> option_keys() const;

  // What the plugin was built too early to have is null.
  BatonPlugin table = {};
  // Only if it was loaded from a file.
  Digest content = {};
  std::shared_ptr<void> handle = {};
};

// Whether a delegate's name has a '/', or ends as a shared library's does.
bool IsPath(std::string_view name);

}  // namespace baton::plugin
