target_sources(iqgrep_app PRIVATE synth.cpp)
