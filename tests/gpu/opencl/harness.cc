#include "tests/gpu/opencl/harness.h"

#include <cstdlib>
#include <cstring>
#include <map>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace baton::test {
namespace {

using gpu::opencl::Cl;
using gpu::opencl::Functions;

struct Interception {
  Functions real = {};
  std::map<std::string, int64_t> calls = {};
  std::map<cl_device_info, std::string> properties = {};
  int64_t live_objects = 0;
  int64_t countdown = -1;  // The call that finds it at 0 fails.
  std::string failed = {};
};

Interception& State() {
  static Interception state;
  return state;
}

template <typename Return, typename... Parameters>
Return Intercept(std::string_view name, Return (*real)(Parameters...), Parameters... parameters) {
  const auto last = std::get<sizeof...(Parameters) - 1>(std::tuple(parameters...));
  Interception& state = State();
  ++state.calls[std::string(name)];
  if (name.starts_with("clRelease")) {
    --state.live_objects;
  } else if (state.countdown-- == 0) {
    state.failed = name;
    if constexpr (std::is_pointer_v<Return>) {
      *last = CL_OUT_OF_RESOURCES;
      return nullptr;
    } else {
      return CL_OUT_OF_RESOURCES;
    }
  }
  Return result = real(parameters...);
  if constexpr (std::is_same_v<decltype(last), cl_event* const>) {
    if (last != nullptr && result == CL_SUCCESS) ++state.live_objects;
  } else if constexpr (std::is_pointer_v<Return>) {
    if (name.starts_with("clCreate") && result != nullptr) ++state.live_objects;
  }
  return result;
}

cl_int GetPretendedInfo(cl_device_id device, cl_device_info name, size_t room, void* value,
                        size_t* size) {
  const auto property = State().properties.find(name);
  if (property == State().properties.end()) {
    return State().real.clGetDeviceInfo(device, name, room, value, size);
  }
  if (value != nullptr) property->second.copy(static_cast<char*>(value), room);
  if (size != nullptr) *size = property->second.size();
  return CL_SUCCESS;
}

}  // namespace

Result<CopyScript> CopyScript::Create(gpu::Device& device, int texels) {
  CopyScript copy;
  for (std::unique_ptr<gpu::Memory>& buffer : copy.buffers) {
    BATON_ASSIGN_OR_RETURN(buffer, device.Allocate(int64_t{16} * texels));
  }
  gpu::Launch launch = {.variant = {"elementwise"},
                        .reads = {{{copy.buffers[0].get(), texels}}},
                        .write = {copy.buffers[1].get(), texels},
                        .grid = {texels, 1},
                        .group = {64, 1}};
  launch.arguments[0] = {texels, 1, texels, 4};
  copy.script = {{launch.reads[0]}, {launch}, {launch.write}};
  return copy;
}

Status CopyScript::Run(gpu::Device& device) const {
  BATON_ASSIGN_OR_RETURN(const std::unique_ptr<gpu::Sequence> sequence, device.Record(script));
  for (int timed : {0, 1}) {
    std::vector<float> numbers(script.uploads[0].texels * 4);
    std::iota(numbers.begin(), numbers.end(), 1 + timed);
    std::memcpy(sequence->upload(0).data(), numbers.data(), sequence->upload(0).size());
    std::vector<KernelSpan> times(timed == 1 ? 3 : 0);
    BATON_RETURN_IF_ERROR(sequence->Run(times));
    const auto* copied = reinterpret_cast<const float*>(sequence->download(0).data());
    EXPECT_EQ(std::vector(copied, copied + numbers.size()), numbers);
  }
  return {};
}

void OpenClTest::SetUp() {
  State() = {};
  if (const Result<std::unique_ptr<gpu::Device>> device = Open(); !device.ok()) {
    if (std::getenv("BATON_TEST_NEEDS_GPU") != nullptr) FAIL() << device.status().message();
    GTEST_SKIP() << device.status().message();
  }
  State().real = Cl();
#define BATON_INTERCEPT(name) \
  Cl().name = [](auto... parameters) { return Intercept(#name, Real().name, parameters...); };
  BATON_OPENCL_FUNCTIONS(BATON_INTERCEPT)
#undef BATON_INTERCEPT
}

void OpenClTest::TearDown() {
  EXPECT_EQ(State().live_objects, 0);
  if (Real().clFinish != nullptr) Cl() = Real();
}

const Functions& OpenClTest::Real() { return State().real; }

int64_t OpenClTest::Calls(const std::string& function) { return State().calls[function]; }

Result<std::unique_ptr<gpu::Device>> OpenClTest::Open(gpu::Images images) {
  return gpu::kOpenCl.open(0, images);
}

Status OpenClTest::Copy(gpu::Device& device, int texels) {
  BATON_ASSIGN_OR_RETURN(const CopyScript copy, CopyScript::Create(device, texels));
  return copy.Run(device);
}

void OpenClTest::PretendBytes(cl_device_info property, const std::string& value) {
  State().properties[property] = value;
  Cl().clGetDeviceInfo = GetPretendedInfo;
}

std::set<std::string> OpenClTest::FailEachCall(const std::function<Status()>& scenario) {
  EXPECT_THAT(scenario(), IsOk());
  Interception& state = State();
  const int64_t live_objects = state.live_objects;
  std::set<std::string> named;
  for (int64_t call = 0;; ++call) {
    SCOPED_TRACE(Text("failing call ", call));
    state.countdown = call;
    state.failed.clear();
    const Status status = scenario();
    state.countdown = -1;
    EXPECT_EQ(state.live_objects, live_objects) << state.failed;
    if (state.failed.empty()) {
      EXPECT_THAT(status, IsOk());
      return named;
    }
    if (status.ok()) continue;
    EXPECT_THAT(std::string(status.message()),
                ::testing::HasSubstr(Text(state.failed, " failed: CL_OUT_OF_RESOURCES")));
    named.insert(state.failed);
  }
}

}  // namespace baton::test
