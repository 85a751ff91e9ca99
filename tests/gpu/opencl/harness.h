// Stands between Baton and the real OpenCL driver, to count its objects and to make calls fail.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <set>
#include <string>

#include <gmock/gmock.h>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/opencl/driver.h"
#include "tests/support/status_matchers.h"

namespace baton::test {

// A script that copies numbers through one kernel, with its memory.
struct CopyScript {
  static Result<CopyScript> Create(gpu::Device& device, int texels = 10);

  // Records it and runs it twice, on new numbers each time. Wrong results fail the test.
  Status Run(gpu::Device& device) const;

  std::array<std::unique_ptr<gpu::Memory>, 2> buffers;
  gpu::Script script;
};

// A test may also change gpu::opencl::Cl() itself. It fails if any of the driver's objects outlives
// it, and is skipped on a machine with no driver, unless the environment has BATON_TEST_NEEDS_GPU.
class OpenClTest : public ::testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  static const gpu::opencl::Functions& Real();
  static int64_t Calls(const std::string& function);

  static Result<std::unique_ptr<gpu::Device>> Open(gpu::Images images = gpu::Images::kNever);
  static Status Copy(gpu::Device& device, int texels = 10);

  // Makes every device give this value for a property.
  template <typename T>
  static void Pretend(cl_device_info property, const T& value) {
    PretendBytes(property, {reinterpret_cast<const char*>(&value), sizeof(value)});
  }
  static void PretendBytes(cl_device_info property, const std::string& value);

  // Runs `scenario` once as it is, and then once for each call that it makes, with that call
  // failing. No run may leak. Returns the functions whose failure the scenario's error named.
  static std::set<std::string> FailEachCall(const std::function<Status()>& scenario);
};

}  // namespace baton::test
