find_package(nlohmann_json 3.10 REQUIRED)

iqgrep_test(system_test
  SOURCES beams_test.cpp carriers_test.cpp command.cpp errors_test.cpp recordings_test.cpp searches_test.cpp
  LIBRARIES iqgrep_kernels fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(system_test PRIVATE IQGREP_PROGRAM="$<TARGET_FILE:iqgrep>")
add_dependencies(system_test iqgrep)
