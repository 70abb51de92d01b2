find_package(nlohmann_json 3.10 REQUIRED)

iqgrep_test(sigmf_test
  SOURCES annotations_test.cpp cuts_test.cpp sigmf_program.cpp synth_test.cpp
  LIBRARIES test_program nlohmann_json::nlohmann_json)
target_compile_definitions(sigmf_test PRIVATE IQGREP_SIGMF_SCHEMA="${PROJECT_SOURCE_DIR}/../shared/sigmf-schema.json")
