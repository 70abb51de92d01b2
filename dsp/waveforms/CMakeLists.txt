# built_in/NAME.cpp defines `Waveform NAME_waveform()`. `iqgrep waveforms` keeps this order.
set(names
  gps_l1ca
  lte_pss
  nr_pss
  wifi_ltf
  mode_s
  wmbus_t1
  lora
  chirp
  zadoff_chu
  barker
  fsk
  gfsk
  bpsk
  ook)

list(TRANSFORM names REPLACE ".+" "built_in/\\0.cpp" OUTPUT_VARIABLE sources)
list(TRANSFORM names APPEND "_waveform()" OUTPUT_VARIABLE calls)
list(JOIN calls ", " calls)
configure_file(list.cpp.in list.cpp @ONLY)
target_sources(iqgrep_dsp PRIVATE
  resample.cpp sampler.cpp sequences.cpp waveform.cpp ${sources} ${CMAKE_CURRENT_BINARY_DIR}/list.cpp)
