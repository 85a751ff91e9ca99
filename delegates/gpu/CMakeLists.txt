file(GLOB shaders CONFIGURE_DEPENDS shaders/*.shader)
file(GLOB shader_parts CONFIGURE_DEPENDS shaders/*.prelude shaders/*.library shaders/*.table)
file(GLOB lowerings CONFIGURE_DEPENDS common/lowering/*.cc)

baton_layer(gpu
  SOURCES
    common/builder.cc
    common/executor.cc
    common/fusion.cc
    common/kernel_names.cc
    common/launch.cc
    common/layout.cc
    common/lowering.cc
    common/memory_planner.cc
    common/plan.cc
    common/program.cc
    common/tuner.cc
    common/value_operations.cc
    devices.cc
    gpu_delegate.cc
    ${lowerings}
  ABOVE backend graph reference
  USES absl::strings Eigen3::Eigen)

# Saved kernels must not outlive the sources that they were compiled from, even within one version.
set(revision "")
foreach(file ${shaders} ${shader_parts})
  file(MD5 ${file} digest)
  string(MD5 revision ${revision}${digest})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders} ${shader_parts})
set_property(SOURCE gpu_delegate.cc PROPERTY COMPILE_DEFINITIONS BATON_GPU_REVISION="${revision}")

# Each API is a layer of its own, which may use the two lists above.
add_subdirectory(vulkan)
add_subdirectory(opencl)
