find_package(nlohmann_json 3.10 REQUIRED)

iqgrep_test(templates_test
  SOURCES built_ins_test.cpp cuts_test.cpp recipes_test.cpp waveforms_test.cpp
  LIBRARIES test_program iqgrep_dsp nlohmann_json::nlohmann_json)
target_compile_definitions(templates_test PRIVATE IQGREP_SOURCE="${PROJECT_SOURCE_DIR}")
