# clatter_flags: how all of the project's own code is compiled.
add_library(clatter_flags INTERFACE)
target_include_directories(clatter_flags INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(clatter_flags INTERFACE glm::glm)
# Inlined, GLM's functions cannot be swapped at link time for a copy that a user built with other flags.
target_compile_definitions(clatter_flags INTERFACE $<$<COMPILE_LANGUAGE:CXX>:GLM_FORCE_INLINE> GLM_FORCE_XYZW_ONLY)

# The same bits on every processor: no fused multiply-add, and no vectorising but our own,
# since g++ 12 fuses while it vectorises even with contraction off.
set(host_flags -ffp-contract=off -fno-fast-math -fno-math-errno -fno-tree-vectorize -fno-tree-slp-vectorize)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(clatter_x86 ON)
  list(APPEND host_flags -mno-fma)
endif()

list(APPEND host_flags -Wall -Wextra -Wpedantic -Wshadow -Werror=switch) # a forgotten kind of shape is an error
if(CLATTER_WERROR)
  list(APPEND host_flags -Werror)
endif()
if(CLATTER_SANITIZE)
  # g++ gives false warnings of this kind under sanitizers.
  target_compile_options(clatter_flags INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-maybe-uninitialized>)
  list(APPEND host_flags -fsanitize=${CLATTER_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  # Each kernel is one inlined function. Tracking its scopes and pointers would make it a thousand times slower.
  list(APPEND host_flags -fno-sanitize-address-use-after-scope -fno-sanitize=null,alignment,object-size,pointer-overflow,vptr)
  add_link_options(-fsanitize=${CLATTER_SANITIZE})
endif()
target_compile_options(clatter_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")

# clatter_folder(FOLDER TYPE [COLD] [EXCEPT FILE...])
# Adds the library clatter_FOLDER, of the .cpp files in src/FOLDER. COLD is for code that no step and no large input
# spends its time in: in a release it gets -O1, which compiles twice as fast as -O3.
function(clatter_folder folder type)
  cmake_parse_arguments(PARSE_ARGV 2 arg COLD "" EXCEPT)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  foreach(file IN LISTS arg_EXCEPT)
    list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/${folder}/${file})
  endforeach()
  add_library(clatter_${folder} ${type} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(clatter_${folder} PRIVATE clatter_flags fmt::fmt)
  clatter_unity(clatter_${folder})
  if(arg_COLD)
    target_compile_options(clatter_${folder} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()
endfunction()

# Most of the time of a short file goes into the headers of libraries, and a unity build reads those once.
function(clatter_unity)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${CLATTER_UNITY} UNITY_BUILD_BATCH_SIZE 0)
endfunction()
