set(options -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
if(IQGREP_CUDA)
  list(APPEND options -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/..)
endif()
# The fetched copy is built unoptimised and for one processor, as that takes a third of the time.
set(FetchContent_options -DCMAKE_BUILD_TYPE=None -DIQGREP_CPU=${IQGREP_CPU} -DIQGREP_CUDA=$<NOT:$<BOOL:${IQGREP_CPU}>>)

foreach(way find_package FetchContent)
  add_test(NAME Library.TheManualsProgramRunsBy_${way}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/build_example ${way} ${CMAKE_COMMAND} ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
            ${options} ${${way}_options})
  set_tests_properties(Library.TheManualsProgramRunsBy_${way} PROPERTIES SKIP_RETURN_CODE 77 COST 100)
endforeach()
