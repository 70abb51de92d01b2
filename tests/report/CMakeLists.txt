iqgrep_test(report_test SOURCES browser.cpp fed_test.cpp page_test.cpp LIBRARIES test_program iqgrep_app)
set_source_files_properties(browser.cpp PROPERTIES COMPILE_DEFINITIONS IQGREP_VISITOR="${CMAKE_CURRENT_SOURCE_DIR}/visitor.js")
