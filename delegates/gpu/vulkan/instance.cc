#include "delegates/gpu/vulkan/instance.h"

#include <algorithm>
#include <span>
#include <string>
#include <string_view>

namespace baton::gpu::vulkan {
namespace {

// A driver that is built on another API, as MoltenVK is on Metal, is hidden from programs that do
// not enable the first. The second must be enabled on its devices.
constexpr const char* kPortabilityEnumeration = "VK_KHR_portability_enumeration";
constexpr const char* kPortabilitySubset = "VK_KHR_portability_subset";

template <typename Lister, typename... Arguments>
Result<bool> HasExtension(std::string_view name, const Lister& list, Arguments... arguments) {
  BATON_ASSIGN_OR_RETURN(const auto extensions,
                         Enumerate<VkExtensionProperties>(list, arguments..., nullptr));
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& extension) {
    return name == extension.extensionName;
  });
}

std::string VersionText(uint32_t version) {
  return Text(VK_API_VERSION_MAJOR(version), ".", VK_API_VERSION_MINOR(version), ".",
              VK_API_VERSION_PATCH(version));
}

bool ChooseQueue(const Functions& vk, PhysicalDevice& device) {
  uint32_t count = 0;
  vk.GetPhysicalDeviceQueueFamilyProperties(device.handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vk.GetPhysicalDeviceQueueFamilyProperties(device.handle, &count, families.data());
  for (uint32_t family = 0; family < count; ++family) {
    if ((families[family].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    device.queue_family = family;
    device.timestamp_bits = families[family].timestampValidBits;
    return true;
  }
  return false;
}

std::string ShortfallOf(const VkPhysicalDeviceProperties& properties, bool computes) {
  if (properties.apiVersion < VK_API_VERSION_1_1) {
    return Text("it has Vulkan ", VersionText(properties.apiVersion), ", and Baton needs 1.1");
  }
  const uint32_t buffers = properties.limits.maxPerStageDescriptorStorageBuffers;
  if (buffers < kReadBindings + 1) {
    return Text("its maxPerStageDescriptorStorageBuffers is ", buffers, ", and Baton needs ",
                kReadBindings + 1);
  }
  return computes ? "" : "it has no compute queue";
}

int64_t LargestBuffer(const Functions& vk, const PhysicalDevice& device) {
  const VkDeviceSize range = device.properties.limits.maxStorageBufferRange;
  if (device.properties.apiVersion < VK_API_VERSION_1_1) return range;
  VkPhysicalDeviceMaintenance3Properties limits = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &limits};
  vk.GetPhysicalDeviceProperties2(device.handle, &all);
  return std::min(range, limits.maxMemoryAllocationSize);
}

int64_t LargestLocalHeap(const VkPhysicalDeviceMemoryProperties& memory) {
  VkDeviceSize bytes = 0;
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0) bytes = std::max(bytes, heap.size);
  }
  return bytes;
}

Result<PhysicalDevice> Examine(const Functions& vk, VkPhysicalDevice handle) {
  PhysicalDevice device = {handle};
  vk.GetPhysicalDeviceProperties(handle, &device.properties);
  vk.GetPhysicalDeviceMemoryProperties(handle, &device.memory);
  const bool computes = ChooseQueue(vk, device);
  BATON_ASSIGN_OR_RETURN(
      const bool is_subset,
      HasExtension(kPortabilitySubset, vk.EnumerateDeviceExtensionProperties, handle));
  if (is_subset) device.extensions.push_back(kPortabilitySubset);

  const VkPhysicalDeviceProperties& properties = device.properties;
  const VkPhysicalDeviceLimits& limits = properties.limits;
  device.info = {
      .name = properties.deviceName,
      .driver = Text("Vulkan ", VersionText(properties.apiVersion), ", vendor ",
                     properties.vendorID, ", driver ", properties.driverVersion),
      .is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU,
      .shortfall = ShortfallOf(properties, computes),
      .memory_bytes = LargestLocalHeap(device.memory),
      .max_buffer_bytes = LargestBuffer(vk, device),
      .max_group_items = limits.maxComputeWorkGroupInvocations,
      .max_group = {limits.maxComputeWorkGroupSize[0], limits.maxComputeWorkGroupSize[1]},
      .max_groups = {limits.maxComputeWorkGroupCount[0], limits.maxComputeWorkGroupCount[1]}};
  return device;
}

}  // namespace

Result<std::unique_ptr<Instance>> Instance::Create() {
  auto instance = std::make_unique<Instance>();
  Functions& vk = instance->vk_;
  BATON_RETURN_IF_ERROR(vk.FindGlobal());
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pEngineName = "Baton",
                                         .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  BATON_ASSIGN_OR_RETURN(
      const bool hides_drivers,
      HasExtension(kPortabilityEnumeration, vk.EnumerateInstanceExtensionProperties));
  if (hides_drivers) {
    info.flags = VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR;
    info.enabledExtensionCount = 1;
    info.ppEnabledExtensionNames = &kPortabilityEnumeration;
  }
  VkInstance handle = VK_NULL_HANDLE;
  BATON_RETURN_IF_ERROR(vk.CreateInstance(&info, nullptr, &handle));
  instance->handle_ = handle;
  BATON_RETURN_IF_ERROR(vk.FindFor(handle));
  return instance;
}

Instance::~Instance() {
  if (vk_.DestroyInstance.pointer != nullptr) vk_.DestroyInstance(handle_, nullptr);
}

Result<std::vector<PhysicalDevice>> Instance::ListDevices() const {
  BATON_ASSIGN_OR_RETURN(const auto handles,
                         Enumerate<VkPhysicalDevice>(vk_.EnumeratePhysicalDevices, handle_));
  std::vector<PhysicalDevice> devices;
  for (VkPhysicalDevice handle : handles) {
    BATON_ASSIGN_OR_RETURN(devices.emplace_back(), Examine(vk_, handle));
  }
  return devices;
}

}  // namespace baton::gpu::vulkan
