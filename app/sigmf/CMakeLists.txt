target_sources(iqgrep_app PRIVATE
  annotated_recording.cpp annotation.cpp annotations.cpp cuts.cpp json_members.cpp metadata.cpp metadata_reader.cpp)
