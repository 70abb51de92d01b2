target_sources(iqgrep_app PRIVATE annotations.cpp cuts.cpp)
