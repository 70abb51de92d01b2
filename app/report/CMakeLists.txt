target_sources(iqgrep_app PRIVATE report.cpp)
