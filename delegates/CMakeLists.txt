add_subdirectory(gpu)
add_subdirectory(htp)
baton_layer(delegates
  SOURCES
    plugin/adapter.cc
    plugin/call.cc
    plugin/graph_view.cc
    plugin/library.cc
    plugin/program.cc
    registry.cc
  ABOVE backend base export graph
  USES absl::strings ${CMAKE_DL_LIBS})
