#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "baton/export.h"
#include "baton/status.h"

struct BatonPlugin;  // In baton/plugin.h.

namespace baton {

class Backend;

// A backend that an interpreter can hand nodes to. It is immutable and thread-safe. Several
// interpreters may share one, and they keep it alive.
using Delegate = std::shared_ptr<const Backend>;

// The tuned CPU kernels, which are the default. They use the best instruction set that the
// processor has; the environment variable BATON_ISA caps it.
BATON_API Delegate CpuDelegate();

// The plain, slow kernels that define what each operator means.
BATON_API Delegate ReferenceDelegate();

enum class Precision { kFloat32 = 0, kFloat16 = 1 };

struct DelegateOptions {
  // The least that float arithmetic may have. A delegate is free to use more.
  Precision precision = Precision::kFloat32;
  // What only some delegates have. A key that none of those being opened knows is an error.
  std::map<std::string, std::string> settings = {};
};

// A GPU, through OpenCL or else Vulkan. Where there is none it takes no node, and says why. Its
// settings are "device", "storage" and "tuning", and only a wrong one is an error.
BATON_API Result<Delegate> GpuDelegate(const DelegateOptions& options = {});

// The HTP-style backend for quantized models. Its settings are "vtcm_mb", "optimization_level" and
// "target".
BATON_API Result<Delegate> HtpDelegate(const DelegateOptions& options = {});

// Delegates by the names that the command's --delegate takes: "cpu", "reference", "gpu", "opencl",
// "vulkan", "htp", or the path of a plugin, which is a name that has a '/' or ends in ".so" or
// ".dylib". "auto" stands for every accelerator that this machine has, for ChooseFastest to time.
BATON_API Result<std::vector<Delegate>> OpenDelegates(const std::vector<std::string>& names,
                                                      const DelegateOptions& options = {});

// A delegate from a plugin that is linked into the app. The table is copied, but what it points to
// must outlive the delegate and the interpreters that use it.
BATON_API Result<Delegate> PluginDelegate(const BatonPlugin& plugin,
                                          const DelegateOptions& options = {});

}  // namespace baton
