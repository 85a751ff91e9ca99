// Backends and devices. The general rules are in baton/c_api.h.
#pragma once

#include "base.h"

// NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C.
BATON_C_BEGIN

struct BatonPlugin;  // In baton/plugin.h.

// A backend that interpreters can hand nodes to. They may share one, and they keep it alive.
typedef struct BatonDelegate BatonDelegate;

typedef int32_t BatonPrecision;
enum {
  kBatonPrecisionFloat32 = 0,
  kBatonPrecisionFloat16 = 1,
};

typedef struct BatonDelegateOptions {
  size_t struct_size;
  // The least that float arithmetic may have. A delegate is free to use more.
  BatonPrecision precision;
  // What only some delegates have, each as "key=value". An unknown key is an error. A GPU has
  // "device", "storage" and "tuning", and "htp" has "vtcm_mb", "optimization_level" and "target".
  int32_t setting_count;
  const char* const* settings;
} BatonDelegateOptions;

// `name` is "cpu", "reference", "gpu", "opencl", "vulkan", "htp", or the path of a plugin, which is
// a name that has a '/' or ends in ".so" or ".dylib". Where there is no GPU, "gpu" opens and takes
// no node. "auto" stands for every accelerator that this machine has, which may be none, for
// baton_interpreter_choose_fastest to time.
BATON_C_CHECKED BatonError* baton_delegate_open(const char* name,
                                                const BatonDelegateOptions* options,
                                                BatonDelegate** delegate);

// For a plugin that is linked into the app. The table is copied, but what it points to must outlive
// the delegate and the interpreters that use it.
BATON_C_CHECKED BatonError* baton_delegate_from_plugin(const struct BatonPlugin* plugin,
                                                       const BatonDelegateOptions* options,
                                                       BatonDelegate** delegate);

BATON_C_API void baton_delegate_destroy(BatonDelegate* delegate);

typedef struct BatonGpuDevice {
  size_t struct_size;
  const char* name;
  const char* driver;
  bool is_software;              // It runs on the processor, so the delegate "gpu" passes it over.
  const char* unusable_because;  // Empty if Baton can use it.
  int64_t memory_bytes;
  int64_t max_buffer_bytes;
  int64_t max_work_group_items;
} BatonGpuDevice;

typedef struct BatonGpuApi {
  size_t struct_size;
  const char* name;  // That of its delegate: "opencl" or "vulkan".
  // A device's position is the number that the delegate's setting "device" takes.
  int32_t device_count;
  const BatonGpuDevice* const* devices;
  const char* unavailable_because;  // Empty if there are devices.
} BatonGpuApi;

typedef struct BatonGpuReport {
  size_t struct_size;
  int32_t api_count;
  const BatonGpuApi* const* apis;  // All that Baton knows, even one that this build lacks.
} BatonGpuReport;

// It loads the drivers, which then stay loaded. The caller frees the report.
BATON_C_CHECKED BatonError* baton_list_gpu_apis(const BatonGpuReport** report);

BATON_C_END
// NOLINTEND(modernize-*, readability-identifier-naming)
