find_package(yaml-cpp REQUIRED)

add_library(iqgrep_config STATIC
  antennas.cpp built_ins.cpp datatype.cpp offsets.cpp options.cpp parameters.cpp quantity.cpp resolve.cpp
  search_defaults.cpp settings.cpp templates.cpp text.cpp utc.cpp yaml.cpp yaml_limits.cpp)
target_link_libraries(iqgrep_config
  PUBLIC iqgrep_dsp fmt::fmt
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
