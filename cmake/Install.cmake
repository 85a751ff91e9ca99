# What `cmake --install` installs. Nothing in it names the prefix, so the folder may be moved.

include(CMakePackageConfigHelpers)

install(TARGETS baton baton_static baton_only_c baton_only_c_static EXPORT baton
  LIBRARY COMPONENT baton_runtime NAMELINK_COMPONENT baton_development
  ARCHIVE COMPONENT baton_development
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/baton TYPE INCLUDE COMPONENT baton_development)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/baton COMPONENT baton_runtime)
if(BATON_BUILD_CLI)
  install(TARGETS baton_command COMPONENT baton_command)
endif()

# For find_package.
set(folder ${CMAKE_INSTALL_LIBDIR}/cmake/baton)
install(EXPORT baton FILE baton-targets.cmake NAMESPACE baton:: DESTINATION ${folder}
  COMPONENT baton_development)
set(generated ${PROJECT_BINARY_DIR}/install_files)
write_basic_package_version_file(${generated}/baton-config-version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES cmake/baton-config.cmake ${generated}/baton-config-version.cmake DESTINATION ${folder}
  COMPONENT baton_development)

# For pkg-config.
function(baton_pkg_config name libraries private_libraries)
  file(RELATIVE_PATH prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" prefix ${prefix})
  file(RELATIVE_PATH libdir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
  file(RELATIVE_PATH includedir ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/baton.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
    COMPONENT baton_development)
endfunction()

set(flags ${system_libraries} ${cxx_runtime})
list(TRANSFORM flags PREPEND -l REGEX "^[^-/]")
list(JOIN flags " " flags)
baton_pkg_config(baton "-L\${libdir} -lbaton" "${flags}")
# -lbaton means the shared library unless the whole program is static.
baton_pkg_config(baton-static "\${libdir}/libbaton.a ${flags}" "")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_VENDOR "The Baton authors")
  set(CPACK_PACKAGE_CONTACT ${CPACK_PACKAGE_VENDOR})
  set(CPACK_PACKAGE_DESCRIPTION "The libraries, their headers and the baton command.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON) # Reads the dependencies off the binaries.
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # Also runs ldconfig after installing.
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY >=)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libvulkan1, ocl-icd-libopencl1") # Opened at run time.
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.(git|venv|[a-z_]*cache)/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
  set(CPACK_VERBATIM_VARIABLES ON)
  include(CPack)
endif()
