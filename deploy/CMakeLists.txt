add_executable(iqgrep-example make_example.cpp)
target_link_libraries(iqgrep-example PRIVATE iqgrep_dsp fmt::fmt)
