target_sources(iqgrep_app PRIVATE
  hit.cpp json_lines.cpp json_text.cpp output.cpp outputs.cpp pending_file.cpp sample_history.cpp score_rows.cpp
  scores_file.cpp)
