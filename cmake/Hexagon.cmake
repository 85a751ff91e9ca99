# Sets hexagon_clang to a compiler that can build the HTP backend's executor for Hexagon, or to
# nothing. The search is not cached, so a build folder notices a compiler that came after it.

set(BATON_HEXAGON AUTO CACHE STRING "Build the HTP executor for Hexagon too: ON, OFF or AUTO")
set_property(CACHE BATON_HEXAGON PROPERTY STRINGS AUTO ON OFF)
set(BATON_HEXAGON_CLANG clang-19 clang-20 clang-21 clang CACHE STRING
  "Compilers to try for Hexagon, in order")

# QEMU 7.2 runs nothing later than v66.
set(hexagon_flags --target=hexagon-unknown-linux-musl -mv66 -mhvx -mhvx-length=128b -ffreestanding
  -nostdlibinc)
set(hexagon_link_flags -nostdlib -static -fuse-ld=lld -Wl,--entry=Start,--gc-sections)

function(baton_find_hexagon_clang result)
  set(probe ${CMAKE_CURRENT_BINARY_DIR}/hexagon_probe)
  file(WRITE ${probe}.cc "static_assert(__clang_major__ >= 19); extern \"C\" void Start() {}\n")
  foreach(clang ${BATON_HEXAGON_CLANG})
    execute_process(COMMAND ${clang} ${hexagon_flags} ${hexagon_link_flags} -o ${probe} ${probe}.cc
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(${result} ${clang} PARENT_SCOPE)
      return()
    endif()
  endforeach()
endfunction()

set(hexagon_clang "")
# QEMU's user mode runs only on Linux, which to CMake does not include Android.
if(BATON_HEXAGON AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  baton_find_hexagon_clang(hexagon_clang)
endif()
if(BATON_HEXAGON AND NOT BATON_HEXAGON STREQUAL "AUTO" AND NOT hexagon_clang)
  message(FATAL_ERROR "BATON_HEXAGON needs Linux, and clang 19 or later with its Hexagon target and "
    "lld; install clang-19 and lld-19, or set BATON_HEXAGON_CLANG")
endif()
