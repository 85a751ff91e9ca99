#include "delegates/gpu/common/kernel_names.h"

#include <algorithm>
#include <string>

#include <absl/strings/ascii.h>

#include "base/text.h"
#include "graph/op_definition.h"

namespace baton::gpu {
namespace {

// As TFLite's GPU delegate spells them, since tools that read its reports know those.
std::string OperationName(Op op) {
  switch (op) {
    case Op::kAveragePool2D:
    case Op::kMaxPool2D:
      return "pooling_2d";
    case Op::kConcatenation:
      return "concat";
    case Op::kConv2D:
      return "convolution_2d";
    case Op::kDepthwiseConv2D:
      return "depthwise_convolution";
    case Op::kTransposeConv:
      return "convolution_transposed";
    default:
      return absl::AsciiStrToLower(std::string(Name(op)));
  }
}

std::string KernelName(const Graph& graph, const Kernel& kernel) {
  std::string name;
  for (int index : kernel.nodes) {
    const Node& node = graph.nodes[index];
    const int in_file = node.origins.empty() ? index : node.origins.front();
    name += Text(name.empty() ? "" : " -> ", OperationName(node.op), " ", in_file);
    if (std::ranges::count(kernel.rounded_nodes, index) > 0) {
      name += Text(" -> quantize_and_dequantize ", in_file);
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
