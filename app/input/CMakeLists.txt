target_sources(iqgrep_app PRIVATE
  channel_files.cpp container.cpp interleaver.cpp npy.cpp recording.cpp sigmf.cpp sources.cpp wav.cpp weights.cpp)
