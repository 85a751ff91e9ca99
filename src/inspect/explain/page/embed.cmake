# Writes the page's sources to a header, again whenever one of them changes.

# read_page_files(VARIABLE file...): sets VARIABLE to their text, and VARIABLE_sha256 to its hash.
function(read_page_files variable)
  set(text "")
  foreach(name IN LISTS ARGN)
    set(path ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} content)
    string(APPEND text "${content}")
  endforeach()
  string(SHA256 hash "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
  set(${variable}_sha256 ${hash} PARENT_SCOPE)
endfunction()

read_page_files(markup page.html)
read_page_files(style page.css)
read_page_files(script common.js layout.js camera.js drawing.js arena.js panels.js page.js)
configure_file(${CMAKE_CURRENT_LIST_DIR}/sources.h.in generated/explain_page.h @ONLY)
target_include_directories(baton_inspect PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
