iqgrep_test(dsp_tests
  SOURCES awkward_input_test.cpp detection_test.cpp managed_memory_test.cpp measurement_test.cpp plan_test.cpp
          scores_test.cpp streaming_test.cpp ../support/scanning.cpp ../support/signals.cpp
  LIBRARIES iqgrep_dsp)
