# The executor as a program for Hexagon. CMake knows one compiler a language, so these are custom
# commands.

file(GLOB sources CONFIGURE_DEPENDS *.cc)
set(compile ${hexagon_clang} ${hexagon_flags} -std=c++20 -O2 -fno-exceptions -fno-rtti
  -ffunction-sections -Wall -Wextra -Wshadow -DBATON_HTP_ISA=hvx -I${PROJECT_SOURCE_DIR})
# Or LLVM turns unaligned loads that lie near each other into many more aligned and guarded ones.
list(APPEND compile -mllvm -hexagon-vector-combine=false)
if(BATON_WERROR)
  list(APPEND compile -Werror)
endif()

foreach(source ${sources} ${executor} ${kernels})
  file(RELATIVE_PATH name ${CMAKE_CURRENT_SOURCE_DIR}/.. ${source})
  string(MAKE_C_IDENTIFIER ${name} stem)
  set(object ${CMAKE_CURRENT_BINARY_DIR}/${stem}.o)
  add_custom_command(OUTPUT ${object}
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${compile} -MD -MF ${object}.d -o ${object} -c ${source}
    DEPENDS ${source}
    DEPFILE ${object}.d
    COMMENT "Compiling ${name} for Hexagon"
    VERBATIM)
  list(APPEND objects ${object})
endforeach()

add_custom_command(OUTPUT ${hexagon_program}
  COMMAND ${hexagon_clang} ${hexagon_flags} ${hexagon_link_flags} -o ${hexagon_program} ${objects}
  DEPENDS ${objects}
  COMMENT "Linking the Hexagon program"
  VERBATIM)
add_custom_target(baton_hexagon_program DEPENDS ${hexagon_program})

# For the lint, since compile_commands.json lacks custom commands.
list(JOIN compile "\", \"" words)
list(JOIN sources "\", \"" own_files)
list(JOIN kernels "\", \"" kernel_files)
file(WRITE ${hexagon_commands}
  "{\"command\": [\"${words}\"], \"files\": [\"${own_files}\", \"${kernel_files}\"]}\n")
