find_package(nlohmann_json 3.10 REQUIRED)

# What tests need to run the real program.
add_library(test_program STATIC command.cpp)
target_link_libraries(test_program PUBLIC iqgrep_kernels fmt::fmt GTest::gmock PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(test_program PRIVATE IQGREP_PROGRAM="$<TARGET_FILE:iqgrep>")
add_dependencies(test_program iqgrep)

iqgrep_test(system_test
  SOURCES beams_test.cpp carriers_test.cpp errors_test.cpp outputs_test.cpp recordings_test.cpp searches_test.cpp
  LIBRARIES test_program nlohmann_json::nlohmann_json)
