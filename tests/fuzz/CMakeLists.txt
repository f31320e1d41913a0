add_library(clatter_readers STATIC readers.cpp)
target_link_libraries(clatter_readers PUBLIC clatter_engine clatter_flags)

foreach(reader scene shot checkpoint)
  if(CLATTER_FUZZ)
    add_executable(fuzz-${reader} target.cpp)
    target_link_options(fuzz-${reader} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz-${reader} OBJECT target.cpp) # so that it is compiled and linted with the rest
  endif()
  target_link_libraries(fuzz-${reader} PRIVATE clatter_readers)
  target_compile_definitions(fuzz-${reader} PRIVATE CLATTER_READER=try_${reader})
endforeach()
