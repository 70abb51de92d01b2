find_package(LibArchive 3.6 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)

iqgrep_test(recordings_test
  SOURCES collections_test.cpp forms_test.cpp info_test.cpp names_test.cpp runs_test.cpp
  LIBRARIES test_program iqgrep_app LibArchive::LibArchive nlohmann_json::nlohmann_json)
