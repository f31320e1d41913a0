add_library(ptxsim STATIC EXCLUDE_FROM_ALL
  src/accesses.cpp
  src/api_device.cpp
  src/api_kernels.cpp
  src/api_memory.cpp
  src/api_streams.cpp
  src/checks.cpp
  src/collectives.cpp
  src/comparisons.cpp
  src/context.cpp
  src/conversions.cpp
  src/cost.cpp
  src/integers.cpp
  src/launch.cpp
  src/layout.cpp
  src/memory.cpp
  src/module.cpp
  src/parser.cpp
  src/reals.cpp
  src/report.cpp
  src/settings.cpp
  src/warp.cpp)
clatter_unity(ptxsim)
target_include_directories(ptxsim SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(ptxsim INTERFACE ${CMAKE_DL_LIBS})
set_source_files_properties(src/settings.cpp PROPERTIES COMPILE_DEFINITIONS PTXSIM_PTX="${ptx_folder}")

# Not clatter_flags, which forbids vectorising. Arithmetic must round as PTX does, wrap as PTX does, and see a
# register as any type.
target_compile_options(ptxsim PRIVATE
  -O2 -ffp-contract=off -fno-math-errno -fno-trapping-math -fwrapv -fno-strict-aliasing -fno-semantic-interposition
  -ftree-vectorize -Wall -Wextra $<$<BOOL:${CLATTER_WERROR}>:-Werror>)

# AVX2 has a shift and a comparison for each lane. FMA stays off, so that the compiler cannot fuse anything.
include(CheckCXXSourceRuns)
check_cxx_source_runs("int main() { return __builtin_cpu_supports(\"avx2\") ? 0 : 1; }" PTXSIM_AVX2)
if(PTXSIM_AVX2)
  target_compile_options(ptxsim PRIVATE -mavx2)
endif()

foreach(name correct faults)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}-ptx)
  file(MAKE_DIRECTORY ${folder})
  add_executable(ptxsim-${name} EXCLUDE_FROM_ALL tests/${name}.cu)
  set_target_properties(ptxsim-${name} PROPERTIES
    CUDA_STANDARD 20 CUDA_ARCHITECTURES "75-virtual;90-real" CUDA_RUNTIME_LIBRARY None LINKER_LANGUAGE CXX)
  target_compile_options(ptxsim-${name} PRIVATE
    -fmad=false -lineinfo --keep --keep-dir=${folder} $<$<BOOL:${CLATTER_WERROR}>:-Werror=all-warnings>)
  target_link_libraries(ptxsim-${name} PRIVATE ptxsim)
endforeach()
