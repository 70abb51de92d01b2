find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(spdlog 1.9 REQUIRED)

add_library(iqgrep_app STATIC
  bench.cpp command_line.cpp file.cpp scan.cpp search_list.cpp summary.cpp
  input/channel_files.cpp input/container.cpp input/interleaver.cpp input/npy.cpp input/recording.cpp
  input/sigmf.cpp input/sources.cpp input/template_file.cpp input/wav.cpp input/weights.cpp
  output/hit.cpp output/json_lines.cpp output/json_text.cpp output/outputs.cpp output/pending_file.cpp
  output/score_rows.cpp output/scores_file.cpp)
target_link_libraries(iqgrep_app
  PUBLIC iqgrep_config iqgrep_dsp spdlog::spdlog
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS IQGREP_VERSION="${PROJECT_VERSION}")

add_executable(iqgrep main.cpp)
target_link_libraries(iqgrep PRIVATE iqgrep_app)
