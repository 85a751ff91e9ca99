#pragma once

#include <memory>

#include "delegates/gpu/common/device.h"
#include "delegates/gpu/vulkan/allocator.h"
#include "delegates/gpu/vulkan/pipelines.h"

namespace baton::gpu::vulkan {

Result<std::unique_ptr<Sequence>> RecordSequence(Context& context, Allocator& allocator,
                                                 Pipelines& pipelines, const Script& script);

}  // namespace baton::gpu::vulkan
