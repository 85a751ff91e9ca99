# The libraries that apps link. Each holds all the layers, and so both the C++ API and the C API.
#
#                libbaton.so    libbaton.a
#   For C++20    baton::baton   baton::baton_static
#   For C        baton::c       baton::c_static

get_property(layers GLOBAL PROPERTY BATON_LAYERS)

# The layers' other dependencies are only headers, so these are all that an archive lacks.
set(system_libraries ${CMAKE_THREAD_LIBS_INIT})
foreach(layer ${layers})
  get_property(libraries TARGET ${layer} PROPERTY LINK_LIBRARIES)
  foreach(library ${libraries})
    if(NOT TARGET ${library})
      list(APPEND system_libraries ${library})
    endif()
  endforeach()
endforeach()
list(REMOVE_DUPLICATES system_libraries)

# What the C++ compiler links unasked, and the C compiler does not.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_ITEM cxx_runtime ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
list(REMOVE_DUPLICATES cxx_runtime)

function(baton_library kind suffix)
  set(cxx baton${suffix})
  add_library(${cxx} ${kind})
  add_library(baton::${cxx} ALIAS ${cxx})
  set_target_properties(${cxx} PROPERTIES OUTPUT_NAME baton)
  target_link_libraries(${cxx} PRIVATE "$<BUILD_INTERFACE:${layers}>" ${system_libraries})
  target_compile_features(${cxx} PUBLIC cxx_std_20)

  # The same file, without the demand for C++20.
  set(c baton_only_c${suffix})
  add_library(${c} INTERFACE)
  add_library(baton::c${suffix} ALIAS ${c})
  set_target_properties(${c} PROPERTIES EXPORT_NAME c${suffix})
  target_link_libraries(${c} INTERFACE $<LINK_ONLY:${cxx}>)

  foreach(target ${cxx} ${c})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  endforeach()
endfunction()

baton_library(SHARED "")
# No release breaks a program, so the soname does not follow the version.
set_target_properties(baton PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
baton_export_only(baton
  baton_*
  # What BATON_API marks: functions, const methods, and the types and vtables that apps derive from.
  _ZN5baton* _ZNK5baton* _ZTIN5baton* _ZTSN5baton* _ZTVN5baton*)

baton_library(STATIC _static)
foreach(library ${cxx_runtime})
  target_link_libraries(baton_only_c_static INTERFACE $<$<NOT:$<LINK_LANGUAGE:CXX>>:${library}>)
endforeach()

# To Ninja, "baton" is the command's file and not the target of that name.
add_custom_target(baton_libraries)
add_dependencies(baton_libraries baton baton_static)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES AND NOT CMAKE_CXX_FLAGS MATCHES "-O")
  message(NOTICE "This build has no type, so Baton is not optimized and will run many times "
    "slower. Configure with -DCMAKE_BUILD_TYPE=Release.")
endif()
