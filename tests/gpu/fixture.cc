#include "tests/gpu/fixture.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "baton/inspect.h"
#include "delegates/gpu/gpu_delegate.h"
#include "inspect/elements.h"

namespace baton::test {
namespace {

double ToleranceOf(const Elements& wanted, const GpuCheck& check) {
  if (wanted.integral()) return wanted.quantized() ? check.steps : 0;
  double peak = 0;
  for (int64_t i = 0; i < wanted.size(); ++i) {
    if (std::isfinite(wanted.Get(i))) peak = std::max(peak, std::abs(wanted.Get(i)));
  }
  return check.share * (check.precision == Precision::kFloat16 ? 256 : 1) * peak + 1e-30;
}

void ExpectNear(const Tensor& got, const Tensor& wanted, const GpuCheck& check) {
  ASSERT_EQ(Shape(got.shape()), Shape(wanted.shape()));
  const double tolerance = ToleranceOf(Elements(wanted), check);
  const Elements a = Elements(got).Stored();
  const Elements b = Elements(wanted).Stored();
  for (int64_t i = 0; i < a.size(); ++i) {
    const double x = a.Get(i);
    const double y = b.Get(i);
    if (x == y || (std::isnan(x) && std::isnan(y)) || std::abs(x - y) <= tolerance) continue;
    FAIL() << "element " << i << " of " << Text(Shape(got.shape())) << " is " << x << ", not " << y;
  }
}

}  // namespace

std::vector<GpuRoute> GpuRoutes(bool with_images) {
  std::vector<GpuRoute> routes;
  for (const gpu::Api* api : gpu::BuiltApis()) {
    const std::string name(api->name);
    routes.push_back({name, name, {{"storage", "buffer"}}});
    if (with_images && name == "opencl") routes.push_back({"images", name, {{"storage", "image"}}});
  }
  return routes;
}

void GpuTest::SetUp() {
  if (gpu::HasDevice(Gpu())) return;
  GraphBuilder b;
  const std::string reason = Refusals(b.Build({b.Add(Op::kRelu, {b.Input({1})})}));
  if (std::getenv("BATON_TEST_NEEDS_GPU") != nullptr) FAIL() << reason;
  GTEST_SKIP() << reason;
}

Delegate GpuTest::OpenGpu(const DelegateOptions& options) {
  DelegateOptions all = options;
  all.settings.insert(GetParam().settings.begin(), GetParam().settings.end());
  return OpenDelegates({GetParam().api}, all)->front();
}

Delegate GpuTest::Gpu(Precision precision) {
  // Never destroyed, since a driver may be gone by then.
  static auto& delegates = *new std::map<std::pair<std::string, Precision>, Delegate>;
  Delegate& delegate = delegates[{GetParam().label, precision}];
  if (delegate == nullptr) delegate = OpenGpu({precision, {{"tuning", "off"}}});
  return delegate;
}

bool GpuTest::HasRealGpu() {
  const gpu::Api* api = *std::ranges::find(gpu::BuiltApis(), GetParam().api, &gpu::Api::name);
  const Result<std::vector<gpu::DeviceInfo>> devices = api->list();
  return devices.ok() && !std::ranges::all_of(*devices, &gpu::DeviceInfo::is_software);
}

void GpuTest::CheckRun(const Graph& graph, Interpreter& gpu, const GpuCheck& check) {
  ASSERT_OK_AND_ASSIGN(Interpreter reference, MakeInterpreter(graph, {{ReferenceDelegate()}, 1}));
  std::vector<InputShape> shapes;
  for (int i = 0; i < gpu.input_count(); ++i) {
    shapes.push_back({i, {gpu.input(i).shape().begin(), gpu.input(i).shape().end()}});
  }
  ASSERT_THAT(reference.Resize(shapes), IsOk());
  for (int i = 0; i < gpu.input_count(); ++i)
    SetInput(reference, i, gpu.input(i).type(), gpu.input(i).bytes());
  ASSERT_THAT(reference.Invoke(), IsOk());
  ASSERT_THAT(gpu.Invoke(), IsOk());
  std::vector<std::vector<std::byte>> first;
  for (int i = 0; i < gpu.output_count(); ++i) {
    SCOPED_TRACE(Text("output ", i));
    ExpectNear(gpu.output(i), reference.output(i), check);
    first.emplace_back(gpu.output(i).bytes().begin(), gpu.output(i).bytes().end());
  }
  ASSERT_THAT(gpu.Invoke(), IsOk());
  for (int i = 0; i < gpu.output_count(); ++i) {
    EXPECT_TRUE(std::ranges::equal(gpu.output(i).bytes(), first[i]))
        << "output " << i << " changed";
  }
}

std::vector<std::string> GpuTest::Check(const Graph& graph, Random& random, const GpuCheck& check) {
  SCOPED_TRACE(Describe(graph));
  Result<Interpreter> gpu =
      MakeInterpreter(graph, {{Gpu(check.precision)}, 1, /*allow_fallback=*/false});
  EXPECT_THAT(gpu.status(), IsOk());
  if (!gpu.ok()) return {};
  for (int i = 0; i < gpu->input_count(); ++i) {
    const Tensor input = gpu->input(i);
    FillElements(random, input.type(), input.bytes(), check.input_limit);
    if (input.type() != DataType::kBool) continue;
    for (std::byte& truth : input.bytes()) truth &= std::byte{1};
  }
  CheckRun(graph, *gpu, check);

  std::vector<std::string> names;
  const Result<std::vector<KernelTime>> kernels = Profile(*gpu);
  EXPECT_THAT(kernels.status(), IsOk());
  for (size_t i = 0; kernels.ok() && i < kernels->size(); ++i) {
    if (!(*kernels)[i].name.starts_with("Transfer/")) names.push_back((*kernels)[i].name);
  }
  return names;
}

std::string GpuTest::Refusals(const Graph& graph) {
  return std::string(
      MakeInterpreter(graph, {{Gpu()}, 1, /*allow_fallback=*/false}).status().message());
}

}  // namespace baton::test
