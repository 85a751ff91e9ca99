// The kernels as SPIR-V, which the build compiles and embeds.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace baton::gpu::vulkan {

// Empty if no shader has this name.
std::vector<uint32_t> FindModule(std::string_view shader);

}  // namespace baton::gpu::vulkan
