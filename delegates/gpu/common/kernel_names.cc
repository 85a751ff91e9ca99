#include "delegates/gpu/common/kernel_names.h"

#include <algorithm>
#include <string>

#include "backend/kernel_names.h"
#include "base/text.h"

namespace baton::gpu {
namespace {

std::string KernelName(const Graph& graph, const Kernel& kernel) {
  std::string name;
  for (int index : kernel.nodes) {
    name += Text(name.empty() ? "" : " -> ", NameInKernel(graph, index));
    if (std::ranges::count(kernel.rounded_nodes, index) > 0) {
      name += Text(" -> quantize_and_dequantize ", IndexInFile(graph, index));
    }
  }
  return name;
}

}  // namespace

std::vector<KernelInfo> DescribeKernels(const Graph& partition, const Plan& plan) {
  std::vector<KernelInfo> kernels = {{.name = "upload", .is_transfer = true}};
  for (const Kernel& kernel : plan.kernels) {
    kernels.push_back({KernelName(partition, kernel), std::string(kernel.shader), kernel.nodes});
  }
  kernels.push_back({.name = "download", .is_transfer = true});
  return kernels;
}

}  // namespace baton::gpu
