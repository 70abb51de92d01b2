cmake_minimum_required(VERSION 3.22)
project(iqgrep VERSION 0.1.0 LANGUAGES CXX)

include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  set(nvcc_found ON)
else()
  set(nvcc_found OFF)
endif()

option(IQGREP_CUDA "Build the CUDA back end" ${nvcc_found})
option(IQGREP_CPU "Build the CPU back end, which links FFTW (GPL)" ON)
option(IQGREP_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(IQGREP_WERROR "Treat warnings as errors" OFF)
if(NOT IQGREP_CUDA AND NOT IQGREP_CPU)
  message(FATAL_ERROR "No back end is left: turn on IQGREP_CUDA or IQGREP_CPU")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/deploy/cmake)

# The two -fno flags change no value; without them GCC keeps square roots and comparisons out of vector loops.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-Wno-psabi;-fopenmp-simd;-fno-math-errno;-fno-trapping-math>")
if(IQGREP_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror> $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

if(IQGREP_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # Orin and H100 as machine code; the driver compiles the PTX for any other card from Turing on.
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 87-real 90-real)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  # CMake before 3.25.2 does not know this standard for CUDA.
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
endif()

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(kernels)
add_subdirectory(dsp)
add_subdirectory(config)
add_subdirectory(app)
if(IQGREP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
