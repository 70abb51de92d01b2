find_package(OpenMP REQUIRED COMPONENTS CXX)
add_library(iqgrep_kernels STATIC parallel.cpp sample_format.cpp)
target_include_directories(iqgrep_kernels PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(iqgrep_kernels PRIVATE fmt::fmt OpenMP::OpenMP_CXX)
