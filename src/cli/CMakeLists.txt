# Everything but main(), so that tests can call it.
add_library(baton_cli STATIC
  array_input.cc
  audio.cc
  audio_input.cc
  bench.cc
  calibration.cc
  classes.cc
  command_line.cc
  compile.cc
  devices.cc
  diff.cc
  dump.cc
  explain.cc
  formats/deflate.cc
  formats/exif.cc
  formats/jpeg.cc
  formats/labels.cc
  formats/npy.cc
  formats/npz.cc
  formats/png.cc
  formats/report.cc
  formats/wav.cc
  image.cc
  image_input.cc
  inputs.cc
  load.cc
  machine.cc
  measure.cc
  ops.cc
  quantize.cc
  result_files.cc
  run.cc
  summary.cc)
target_link_libraries(baton_cli PRIVATE
  baton_options baton_static
  CLI11::CLI11 Eigen3::Eigen JPEG::JPEG nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
baton_compile_in_batches(baton_cli)
target_compile_options(baton_cli PRIVATE $<${baton_optimized}:-O2> ${baton_coverage})
# Optimizing CLI11 and nlohmann/json slows the build and speeds up nothing that a user waits for.
set_source_files_properties(command_line.cc formats/report.cc ops.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(baton_command main.cc)
set_target_properties(baton_command PROPERTIES OUTPUT_NAME baton)
target_link_libraries(baton_command PRIVATE baton_options baton_cli)
