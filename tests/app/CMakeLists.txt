iqgrep_test(app_test SOURCES input_test.cpp output_test.cpp LIBRARIES iqgrep_app)
