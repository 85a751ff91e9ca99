#include "delegates/gpu/opencl/context.h"

#include <algorithm>
#include <vector>

namespace baton::gpu::opencl {
namespace {

cl_image_format FormatOf(bool is_half) {
  return {CL_RGBA, static_cast<cl_channel_type>(is_half ? CL_HALF_FLOAT : CL_FLOAT)};
}

}  // namespace

Result<Context> Context::Create(const Hardware& hardware, Images images) {
  Context context;
  context.hardware_ = hardware;
  const cl_context_properties properties[] = {
      CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(hardware.platform), 0};
  BATON_ASSIGN_OR_RETURN(context.context_, BATON_CL_CREATE(clCreateContext, properties, 1,
                                                           &hardware.id, nullptr, nullptr));
  const bool wants_images =
      images == Images::kAlways || (images != Images::kNever && PrefersImages(hardware.info.name));
  if (wants_images && hardware.max_image_texels > 0) {
    BATON_RETURN_IF_ERROR(context.FindImageFormats());
  }
  if (images == Images::kAlways && !context.uses_images_[0]) {
    return BackendFailure(hardware.info.name, " has no float images, which storage=image needs");
  }
  return context;
}

Status Context::FindImageFormats() {
  cl_uint count = 0;
  BATON_RETURN_IF_ERROR(BATON_CL(clGetSupportedImageFormats, get(), CL_MEM_READ_ONLY,
                                 CL_MEM_OBJECT_IMAGE1D_BUFFER, 0, nullptr, &count));
  if (count == 0) return {};
  std::vector<cl_image_format> formats(count);
  BATON_RETURN_IF_ERROR(BATON_CL(clGetSupportedImageFormats, get(), CL_MEM_READ_ONLY,
                                 CL_MEM_OBJECT_IMAGE1D_BUFFER, count, formats.data(), nullptr));
  for (bool is_half : {false, true}) {
    const cl_image_format wanted = FormatOf(is_half);
    uses_images_[is_half ? 1 : 0] = std::ranges::any_of(formats, [&](cl_image_format format) {
      return format.image_channel_order == wanted.image_channel_order &&
             format.image_channel_data_type == wanted.image_channel_data_type;
    });
  }
  return {};
}

Result<Owned<cl_command_queue>> Context::MakeQueue(cl_command_queue_properties properties) const {
  return BATON_CL_CREATE(clCreateCommandQueue, get(), hardware_.id, properties);
}

Result<Owned<cl_mem>> Context::MakeBuffer(cl_mem_flags flags, int64_t bytes,
                                          const void* contents) const {
  if (contents != nullptr) flags |= CL_MEM_COPY_HOST_PTR;
  return BATON_CL_CREATE(clCreateBuffer, get(), flags, bytes, const_cast<void*>(contents));
}

bool Context::ReadsAsImage(const Binding& binding) const {
  return uses_images_[binding.is_half ? 1 : 0] && binding.memory != nullptr && binding.texels > 0 &&
         binding.texels <= hardware_.max_image_texels;
}

Result<Owned<cl_mem>> Context::MakeImage(const Binding& binding, cl_mem buffer) const {
  const cl_image_format format = FormatOf(binding.is_half);
  cl_image_desc description = {};
  description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
  description.image_width = binding.texels;
  description.buffer = buffer;
  return BATON_CL_CREATE(clCreateImage, get(), CL_MEM_READ_ONLY, &format, &description, nullptr);
}

}  // namespace baton::gpu::opencl
