# Adds the CUDA back end to clatter_engine, if there is a CUDA compiler.
include(CheckLanguage)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE) # look again: the toolkit may have been installed since
  find_program(clatter_nvcc nvcc PATHS /usr/local/cuda/bin NO_CACHE)
  if(clatter_nvcc AND NOT DEFINED ENV{CUDACXX})
    set(ENV{CUDACXX} ${clatter_nvcc})
  endif()
  check_language(CUDA)
endif()
if(NOT CMAKE_CUDA_COMPILER)
  message(STATUS "No working CUDA compiler: building for the CPU only")
  return()
endif()

# Machine code for Hopper, and PTX that the driver compiles for any other card from Turing on.
# Cached, because CMake reads CUDAARCHS only the first time that it configures a folder.
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES "75-virtual;90-real" CACHE STRING "CUDA architectures")
endif()
execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE nvcc_version)
if(nvcc_version MATCHES "release ([0-9]+)" AND CMAKE_MATCH_1 LESS 12)
  message(STATUS "CUDA ${CMAKE_MATCH_1} has no C++20, which came with 12: building for the CPU only")
  return()
endif()
enable_language(CUDA)

# CMake 3.25.1 does not know that nvcc has C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

add_library(clatter_cuda OBJECT src/backend/cuda.cu src/backend/cuda_frames.cu src/backend/cuda_primitives.cu)
set_target_properties(clatter_cuda PROPERTIES CUDA_STANDARD 20)
target_link_libraries(clatter_cuda PRIVATE clatter_flags)
set(ptx_folder ${PROJECT_BINARY_DIR}/ptx) # for scripts/check-instructions and the simulator
if(NOT "${CMAKE_CUDA_ARCHITECTURES}" STREQUAL "${clatter_kept_architectures}")
  file(REMOVE_RECURSE ${ptx_folder}) # or the files of other architectures would stay, and go stale
  set(clatter_kept_architectures "${CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "")
endif()
file(MAKE_DIRECTORY ${ptx_folder})
target_compile_options(clatter_cuda PRIVATE
  -fmad=false -prec-div=true -prec-sqrt=true -ftz=false
  --expt-relaxed-constexpr
  -diag-suppress=20012 # GLM marks defaulted functions as __device__
  -Werror=cross-execution-space-call
  $<$<BOOL:${CLATTER_WERROR}>:-Werror=all-warnings>
  -lineinfo --keep --keep-dir=${ptx_folder})
# Counts are ints, so Thrust need not compile each kernel for 64-bit ones too.
set_source_files_properties(src/backend/cuda_primitives.cu PROPERTIES COMPILE_DEFINITIONS THRUST_FORCE_32_BIT_OFFSET_TYPE)

find_package(CUDAToolkit REQUIRED)

# The runtime is static, so that the program starts with no driver. clatter_simulate puts the simulator in its place.
add_library(clatter_cuda_runtime INTERFACE)
target_link_libraries(clatter_cuda_runtime INTERFACE
  $<IF:$<BOOL:$<TARGET_PROPERTY:CLATTER_SIMULATED>>,ptxsim,CUDA::cudart_static> ${CMAKE_DL_LIBS})

add_library(clatter_cuda_host OBJECT src/backend/cuda_calls.cpp src/backend/cuda_probe.cpp)
target_link_libraries(clatter_cuda_host PRIVATE clatter_flags clatter_cuda_runtime fmt::fmt)
target_sources(clatter_engine PRIVATE $<TARGET_OBJECTS:clatter_cuda> $<TARGET_OBJECTS:clatter_cuda_host>)
target_link_libraries(clatter_engine PRIVATE clatter_cuda_runtime)
set_property(SOURCE src/backend/open.cpp APPEND PROPERTY COMPILE_DEFINITIONS CLATTER_HAS_CUDA)
