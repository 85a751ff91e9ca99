// A plugin's programs and executors, as the runtime's.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "backend/accelerator.h"
#include "baton/plugin.h"
#include "delegates/plugin/call.h"
#include "delegates/plugin/library.h"

namespace baton::plugin {

// What a plugin's `create` made. Programs share it, and so keep the library loaded.
struct Device {
  explicit Device(Library plugin) : library(std::move(plugin)) {}

  const Library library;
  Handle delegate;
};

// Calls the plugin's `compile` or `restore`.
using ProgramMaker = std::function<BatonPluginStatus(const BatonPluginGraph* partition,
                                                     void** program, const BatonPluginCall* call)>;

Result<std::unique_ptr<Program>> MakeProgram(std::shared_ptr<const Device> device,
                                             const Graph& partition, const Logger& log,
                                             const ProgramMaker& make);

}  // namespace baton::plugin
