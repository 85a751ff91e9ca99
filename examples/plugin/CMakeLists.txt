# This folder builds on its own: cmake -S . -B build -DBATON_INCLUDE_DIR=... && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(baton_example_delegate LANGUAGES C)

get_filename_component(in_checkout ../../include ABSOLUTE)
set(BATON_INCLUDE_DIR ${in_checkout} CACHE PATH "The folder that holds baton/plugin.h")

add_library(baton_example_delegate MODULE example_delegate.c)
target_include_directories(baton_example_delegate PRIVATE ${BATON_INCLUDE_DIR})
target_link_libraries(baton_example_delegate PRIVATE m)
set_target_properties(baton_example_delegate PROPERTIES C_STANDARD 99 C_VISIBILITY_PRESET hidden)
