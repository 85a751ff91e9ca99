#include "delegates/gpu/vulkan/pipelines.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <set>
#include <vector>

#include "delegates/gpu/vulkan/modules.h"

namespace baton::gpu::vulkan {
namespace {

// Drivers should ignore the data of other drivers, but some crash on it.
Status CheckCacheHeader(std::span<const std::byte> saved,
                        const VkPhysicalDeviceProperties& device) {
  VkPipelineCacheHeaderVersionOne wanted = {sizeof wanted, VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
                                            device.vendorID, device.deviceID};
  std::ranges::copy(device.pipelineCacheUUID, wanted.pipelineCacheUUID);
  if (saved.size() < sizeof wanted) return InvalidArgument("its pipeline cache is cut short");
  if (std::memcmp(saved.data(), &wanted, sizeof wanted) == 0) return {};
  return InvalidArgument("its pipeline cache is for another device or driver");
}

}  // namespace

Status Pipelines::Initialize() {
  const Functions& vk = context_.vk();
  std::array<VkDescriptorSetLayoutBinding, kBindingCount> bindings;
  for (uint32_t i = 0; i < kBindingCount; ++i) {
    bindings[i] = {i, TypeOfBinding(i), 1, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  const VkDescriptorSetLayoutCreateInfo set = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = kBindingCount,
      .pBindings = bindings.data()};
  BATON_ASSIGN_OR_RETURN(set_layout_, context_.Create(vk.CreateDescriptorSetLayout,
                                                      vk.DestroyDescriptorSetLayout, set));
  const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = 1,
                                           .pSetLayouts = &*set_layout_};
  BATON_ASSIGN_OR_RETURN(layout_,
                         context_.Create(vk.CreatePipelineLayout, vk.DestroyPipelineLayout, info));
  return {};
}

Result<VkPipeline> Pipelines::Get(const Launch& launch) {
  BATON_ASSIGN_OR_RETURN(const Entry* entry, FindOrMake(launch, nullptr));
  return *entry->pipeline;
}

Result<SharedBytes> Pipelines::Save(std::span<const Launch> launches) {
  const Functions& vk = context_.vk();
  BATON_ASSIGN_OR_RETURN(const Cache merged, MakeCache({}));
  std::set<Cache> seen;
  for (const Launch& launch : launches) {
    BATON_ASSIGN_OR_RETURN(const Entry* entry, FindOrMake(launch, nullptr));
    if (!seen.insert(entry->cache).second) continue;
    BATON_RETURN_IF_ERROR(vk.MergePipelineCaches(context_.device(), **merged, 1, &**entry->cache));
  }
  size_t size = 0;
  BATON_RETURN_IF_ERROR(vk.GetPipelineCacheData(context_.device(), **merged, &size, nullptr));
  BATON_ASSIGN_OR_RETURN(Buffer data, Buffer::Allocate(size));
  BATON_RETURN_IF_ERROR(vk.GetPipelineCacheData(context_.device(), **merged, &size, data.data()));
  return SharedBytes(std::move(data)).Slice(0, size);
}

Status Pipelines::Load(std::span<const Launch> launches, std::span<const std::byte> saved) {
  BATON_RETURN_IF_ERROR(CheckCacheHeader(saved, context_.physical().properties));
  // Drivers read it as structures, which must be aligned.
  BATON_ASSIGN_OR_RETURN(const SharedBytes aligned, SharedBytes::CopyOf(saved));
  BATON_ASSIGN_OR_RETURN(const Cache loaded, MakeCache(aligned.span()));
  for (const Launch& launch : launches) BATON_RETURN_IF_ERROR(FindOrMake(launch, loaded).status());
  return {};
}

Result<Pipelines::Cache> Pipelines::MakeCache(std::span<const std::byte> saved) const {
  const Functions& vk = context_.vk();
  const VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                          .initialDataSize = saved.size(),
                                          .pInitialData = saved.data()};
  BATON_ASSIGN_OR_RETURN(Owned<VkPipelineCache> cache,
                         context_.Create(vk.CreatePipelineCache, vk.DestroyPipelineCache, info));
  return std::make_shared<Owned<VkPipelineCache>>(std::move(cache));
}

Result<const Pipelines::Entry*> Pipelines::FindOrMake(const Launch& launch, const Cache& loaded) {
  const std::scoped_lock lock(mutex_);
  const std::pair key(launch.variant, launch.group);
  if (const auto known = entries_.find(key); known != entries_.end()) return &known->second;
  Entry entry = {loaded};
  if (loaded == nullptr) {
    BATON_ASSIGN_OR_RETURN(entry.cache, MakeCache({}));
  }
  BATON_ASSIGN_OR_RETURN(entry.pipeline, Make(launch, **entry.cache));
  if (loaded == nullptr) ++compilations_;
  return &entries_.emplace(key, std::move(entry)).first->second;
}

Result<Owned<VkPipeline>> Pipelines::Make(const Launch& launch, VkPipelineCache cache) const {
  const Functions& vk = context_.vk();
  const std::vector<uint32_t> code = FindModule(launch.variant.shader);
  if (code.empty()) return BackendFailure("there is no kernel ", Quoted(launch.variant.shader));
  const VkShaderModuleCreateInfo source = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = std::span(code).size_bytes(),
                                           .pCode = code.data()};
  BATON_ASSIGN_OR_RETURN(const Owned<VkShaderModule> shader,
                         context_.Create(vk.CreateShaderModule, vk.DestroyShaderModule, source));

  constexpr uint32_t kCount = kSpecializationCount + 2;
  std::array<int32_t, kCount> constants;
  std::ranges::copy(launch.group,
                    std::ranges::copy(launch.variant.specialization, constants.begin()).out);
  std::array<VkSpecializationMapEntry, kCount> places;
  for (uint32_t id = 0; id < kCount; ++id) places[id] = {id, id * 4, 4};
  const VkSpecializationInfo specialization = {kCount, places.data(), sizeof constants,
                                               constants.data()};
  const VkComputePipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = *shader,
                .pName = "main",
                .pSpecializationInfo = &specialization},
      .layout = *layout_};
  VkPipeline pipeline = VK_NULL_HANDLE;
  BATON_RETURN_IF_ERROR(
      vk.CreateComputePipelines(context_.device(), cache, 1, &info, nullptr, &pipeline));
  return Owned(context_.device(), pipeline, vk.DestroyPipeline.pointer);
}

}  // namespace baton::gpu::vulkan
