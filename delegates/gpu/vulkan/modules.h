// The kernels as SPIR-V, which the build compiles and embeds.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace baton::gpu::vulkan {

// Empty if no shader has this name.
std::span<const uint32_t> FindModule(std::string_view shader);

}  // namespace baton::gpu::vulkan
