#include <array>
#include <cstddef>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include "baton/delegate.h"
#include "delegates/gpu/opencl/hardware.h"
#include "export/tflite.h"
#include "tests/gpu/opencl/harness.h"
#include "tests/support/allocations.h"
#include "tests/support/graph_builder.h"
#include "tests/support/runner.h"
#include "tests/support/temporary_folder.h"

namespace baton::test {
namespace {

using gpu::opencl::Cl;
using ::testing::HasSubstr;
using OpenClDevice = OpenClTest;

TEST_F(OpenClDevice, ReadsImagesWhenToldToOrWhereTheyArePreferred) {
  const auto images_made = [](gpu::Images images) {
    const int64_t before = Calls("clCreateImage");
    const auto device = Open(images);
    EXPECT_THAT(device.ok() ? Copy(**device) : device.status(), IsOk());
    return Calls("clCreateImage") - before;
  };
  Pretend(CL_DEVICE_NAME, "Mali-G72");
  EXPECT_EQ(images_made(gpu::Images::kWherePreferred), 0);
  EXPECT_EQ(images_made(gpu::Images::kAlways), 1);
  Pretend(CL_DEVICE_NAME, "QUALCOMM Adreno(TM) 740");
  EXPECT_EQ(images_made(gpu::Images::kWherePreferred), 1);
  EXPECT_EQ(images_made(gpu::Images::kNever), 0);
}

TEST(OpenClHardware, PrefersImagesOnMaliFromValhallOn) {
  for (const char* name : {"Mali-G57 MC2 r0p1", "Mali-G77", "Mali-G310", "Mali-G710 r0p0",
                           "Mali-G715-Immortalis MC11", "Immortalis-G925"}) {
    EXPECT_TRUE(gpu::opencl::PrefersImages(name)) << name;
  }
  for (const char* name : {"Mali-T880", "Mali-G31", "Mali-G71", "Mali-G76 r0p0", "PowerVR Rogue"}) {
    EXPECT_FALSE(gpu::opencl::PrefersImages(name)) << name;
  }
}

TEST_F(OpenClDevice, ReadsABufferThatIsTooLongForAnImage) {
  Pretend(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, size_t{10});
  ASSERT_OK_AND_ASSIGN(const auto device, Open(gpu::Images::kAlways));
  EXPECT_THAT(Copy(*device, 11), IsOk());
  EXPECT_EQ(Calls("clCreateImage"), 0);
  EXPECT_THAT(Copy(*device, 10), IsOk());
  EXPECT_EQ(Calls("clCreateImage"), 1);
}

TEST_F(OpenClDevice, CannotBeForcedToUseImagesThatItLacks) {
  Pretend(CL_DEVICE_NAME, "Adreno");
  Pretend(CL_DEVICE_IMAGE_SUPPORT, cl_bool{CL_FALSE});
  EXPECT_THAT(Open(gpu::Images::kAlways).status(),
              FailsWith(StatusCode::kBackendFailure, "no float images, which storage=image needs"));
  EXPECT_THAT(Open(gpu::Images::kWherePreferred).status(), IsOk());
}

TEST_F(OpenClDevice, SaysHowItFallsShortOfTheBaseline) {
  const auto shortfall = [] { return gpu::kOpenCl.list()->front().shortfall; };
  EXPECT_EQ(shortfall(), "");
  Pretend(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config{CL_FP_ROUND_TO_ZERO});
  EXPECT_THAT(shortfall(), HasSubstr("rounding to nearest"));
  Pretend(CL_DEVICE_COMPILER_AVAILABLE, cl_bool{CL_FALSE});
  EXPECT_EQ(shortfall(), "it has no compiler");
  Pretend(CL_DEVICE_VERSION, "OpenCL 1.1 Mesa");
  EXPECT_EQ(shortfall(), "it has OpenCL 1.1 Mesa, and Baton needs OpenCL 1.2");
}

TEST_F(OpenClDevice, HandsOutNoMoreMemoryThanItHas) {
  Pretend(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{1000});
  Pretend(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{600});
  ASSERT_OK_AND_ASSIGN(const auto device, Open());
  EXPECT_THAT(device->Allocate(601).status(), FailsWith(StatusCode::kResourceExhausted, "is 600"));
  ASSERT_OK_AND_ASSIGN(auto first, device->Allocate(600));
  EXPECT_THAT(device->Allocate(401).status(),
              FailsWith(StatusCode::kResourceExhausted, "has 1000"));
  EXPECT_THAT(device->Allocate(400).status(), IsOk());
  first.reset();
  EXPECT_THAT(device->Allocate(600).status(), IsOk());
}

TEST_F(OpenClDevice, ShrinksAGroupThatIsTooLargeForItsKernel) {
  Cl().clGetKernelWorkGroupInfo = [](cl_kernel, cl_device_id, cl_kernel_work_group_info, size_t,
                                     void* value, size_t*) {
    *static_cast<size_t*>(value) = 5;
    return CL_SUCCESS;
  };
  static const auto next = Cl().clEnqueueNDRangeKernel;
  Cl().clEnqueueNDRangeKernel = [](cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                                   const size_t* offset, const size_t* grid, const size_t* group,
                                   auto... rest) {
    EXPECT_EQ(group[0] * group[1], 4);
    return next(queue, kernel, rank, offset, grid, group, rest...);
  };
  ASSERT_OK_AND_ASSIGN(const auto device, Open());
  EXPECT_THAT(Copy(*device), IsOk());
}

TEST_F(OpenClDevice, RunsWithOneWaitAndNoNewObjects) {
  ASSERT_OK_AND_ASSIGN(const auto device, Open());
  ASSERT_OK_AND_ASSIGN(const CopyScript copy, CopyScript::Create(*device));
  ASSERT_OK_AND_ASSIGN(const auto sequence, device->Record(copy.script));
  const auto counts = [] {
    return std::array{Calls("clFinish"), Calls("clCreateBuffer"), Calls("clCreateCommandQueue"),
                      Calls("clSetKernelArg")};
  };
  std::array expected = counts();
  ++expected[0];
  ASSERT_THAT(sequence->Run({}), IsOk());
  EXPECT_EQ(counts(), expected);
}

// The driver is left out, since it allocates as it likes. A read gives the 1 that a receipt wants.
TEST_F(OpenClDevice, ARunAfterTheFirstAllocatesNothingAndAsksForNoEvent) {
  if (!CanCountAllocations()) GTEST_SKIP() << "allocations cannot be counted";
  GraphBuilder b;
  const Graph graph = b.Build({b.Add(Op::kNeg, {b.Input({9000, 5})})});
  ASSERT_OK_AND_ASSIGN(const auto delegates, OpenDelegates({"opencl"}));
  ASSERT_OK_AND_ASSIGN(Interpreter gpu, MakeInterpreter(graph, {delegates, 2, false}));
  ASSERT_THAT(gpu.Invoke(), IsOk());

  static constexpr auto kRefuseEvents = [](auto... parameters) {
    const cl_event* event = std::get<sizeof...(parameters) - 1>(std::tuple(parameters...));
    return event == nullptr ? CL_SUCCESS : CL_INVALID_EVENT;
  };
  const gpu::opencl::Functions driver = Cl();
  Cl().clEnqueueWriteBuffer = kRefuseEvents;
  Cl().clEnqueueNDRangeKernel = kRefuseEvents;
  Cl().clEnqueueReadBuffer = [](cl_command_queue, cl_mem, cl_bool, size_t, size_t, void* host,
                                auto... rest) {
    *static_cast<cl_uint*>(host) = 1;
    return kRefuseEvents(rest...);
  };
  Cl().clFinish = [](cl_command_queue) { return CL_SUCCESS; };
  Status status;
  EXPECT_EQ(CountAllocations([&] { status = gpu.Invoke(); }), 0);
  EXPECT_THAT(status, IsOk());
  Cl() = driver;
}

TEST_F(OpenClDevice, TimesEachStageInOrderEvenIfSomeAreEmpty) {
  ASSERT_OK_AND_ASSIGN(const auto device, Open());
  ASSERT_OK_AND_ASSIGN(const CopyScript copy, CopyScript::Create(*device));
  // The uploads take 2 microseconds and the kernel 5; each starts 1 after the last has ended.
  Cl().clGetEventProfilingInfo = [](cl_event event, cl_profiling_info moment, size_t, void* value,
                                    size_t*) {
    cl_command_type type = 0;
    Real().clGetEventInfo(event, CL_EVENT_COMMAND_TYPE, sizeof(type), &type, nullptr);
    const bool is_kernel = type == CL_COMMAND_NDRANGE_KERNEL;
    *static_cast<cl_ulong*>(value) = moment == CL_PROFILING_COMMAND_QUEUED ? 50'000
                                     : moment == CL_PROFILING_COMMAND_START
                                         ? (is_kernel ? 54'000 : 51'000)
                                         : (is_kernel ? 59'000 : 53'000);
    return CL_SUCCESS;
  };
  ASSERT_OK_AND_ASSIGN(
      const auto sequence,
      device->Record({{{}, copy.script.uploads[0]}, copy.script.launches, {gpu::Binding()}}));
  std::vector<KernelSpan> times(3);
  ASSERT_THAT(sequence->Run(times), IsOk());
  using ::testing::FieldsAre;
  EXPECT_THAT(times, ::testing::ElementsAre(FieldsAre(1, 2), FieldsAre(4, 5), FieldsAre(9, 0)));
}

TEST_F(OpenClDevice, CompilesAKernelOnceAndNotAtAllAfterLoadingIt) {
  ASSERT_OK_AND_ASSIGN(const auto cold, Open());
  ASSERT_OK_AND_ASSIGN(const CopyScript copy, CopyScript::Create(*cold));
  ASSERT_THAT(copy.Run(*cold), IsOk());
  ASSERT_OK_AND_ASSIGN(const SharedBytes saved, cold->SaveKernels(copy.script));
  EXPECT_EQ(cold->compilations(), 1);

  ASSERT_OK_AND_ASSIGN(const auto warm, Open());
  ASSERT_THAT(warm->LoadKernels(copy.script, saved), IsOk());
  EXPECT_THAT(Copy(*warm), IsOk());
  EXPECT_EQ(warm->compilations(), 0);
  EXPECT_EQ(Calls("clCreateProgramWithSource"), 1);
}

TEST_F(OpenClDevice, SavesAProgramWithoutASecondSetOfBuffers) {
  GraphBuilder b;
  ASSERT_OK_AND_ASSIGN(const SharedBytes file,
                       ExportTflite(b.Build({b.Add(Op::kNeg, {b.Input({2})})})));
  const auto buffers_filled = [&](const std::string& cache) {
    const int64_t before = Calls("clEnqueueFillBuffer");
    InterpreterOptions options = {*OpenDelegates({"opencl"}), 1, false};
    options.cache_directory = cache;
    EXPECT_THAT(Interpreter::Create(*Model::FromBuffer(file.span()), options).status(), IsOk());
    return Calls("clEnqueueFillBuffer") - before;
  };
  const TemporaryFolder folder;
  EXPECT_EQ(buffers_filled(folder.Path("cache")), buffers_filled(""));
  EXPECT_GT(Calls("clGetProgramInfo"), 0);
}

TEST_F(OpenClDevice, KeepsDamagedKernelsFromTheDriver) {
  gpu::Script script = {.launches = {{.variant = {"elementwise"}}}};
  ASSERT_OK_AND_ASSIGN(const auto cold, Open());
  ASSERT_OK_AND_ASSIGN(const SharedBytes saved, cold->SaveKernels(script));
  ASSERT_OK_AND_ASSIGN(const auto warm, Open());
  const auto is_refused = FailsWith(StatusCode::kInvalidArgument, "the saved kernel");
  for (int64_t i = 0; i < saved.size(); i += 1 + i / 8) {
    EXPECT_THAT(warm->LoadKernels(script, saved.Slice(0, i)), is_refused) << i;
    std::vector<std::byte> damaged(saved.span().begin(), saved.span().end());
    damaged[i] ^= std::byte{0x80};
    EXPECT_THAT(warm->LoadKernels(script, {damaged, nullptr}), is_refused) << i;
  }
  EXPECT_THAT(warm->LoadKernels({}, saved), is_refused);
  script.launches[0].variant.specialization[0] = 1;
  EXPECT_THAT(warm->LoadKernels(script, saved), is_refused);
  EXPECT_EQ(Calls("clCreateProgramWithBinary"), 0);
}

TEST_F(OpenClDevice, RunsSequencesOnSeveralThreadsAtOnce) {
  Cl() = Real();  // The harness counts without a lock.
  ASSERT_OK_AND_ASSIGN(const auto device, Open());
  std::vector<std::thread> threads;
  for (int texels : {10, 20, 30}) {
    threads.emplace_back([&, texels] {
      for (int round = 0; round < 10; ++round) EXPECT_THAT(Copy(*device, texels), IsOk());
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(device->compilations(), 1);
}

// It is for Oclgrind, to show that a report fails a test.
TEST_F(OpenClDevice, DISABLED_ReadsOutOfBounds) {
  ASSERT_OK_AND_ASSIGN(const auto device, Open());
  ASSERT_OK_AND_ASSIGN(CopyScript copy, CopyScript::Create(*device));
  ASSERT_OK_AND_ASSIGN(const auto one_texel, device->Allocate(16));
  copy.script.launches[0].reads[0].memory = one_texel.get();
  ASSERT_OK_AND_ASSIGN(const auto sequence, device->Record(copy.script));
  EXPECT_THAT(sequence->Run({}), IsOk());
}

}  // namespace
}  // namespace baton::test
