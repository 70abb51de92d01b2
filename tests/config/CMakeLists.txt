iqgrep_test(config_test SOURCES settings_test.cpp values_test.cpp LIBRARIES iqgrep_config)
target_compile_definitions(config_test PRIVATE IQGREP_EXAMPLES="${PROJECT_SOURCE_DIR}/config/examples")
