target_sources(iqgrep_app PRIVATE emitter.cpp scene.cpp synth.cpp synth_options.cpp)
