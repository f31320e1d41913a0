# The simulated GPU, and programs that are linked against it in place of the CUDA runtime. Nothing here is built
# unless it is asked for, or the tests are.
if(PROJECT_IS_TOP_LEVEL AND TARGET clatter_cuda)
  add_subdirectory(tests/ptxsim)
endif()

# Adds the target PROGRAM-simulated, which links the very objects of PROGRAM into ptxsim/PROGRAM.
function(clatter_simulate program)
  if(NOT TARGET ptxsim)
    return()
  endif()
  add_executable(${program}-simulated EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${program}>)
  get_target_property(libraries ${program} LINK_LIBRARIES)
  target_link_libraries(${program}-simulated PRIVATE ${libraries})
  target_link_options(${program}-simulated PRIVATE $<TARGET_PROPERTY:${program},LINK_OPTIONS>)
  set_target_properties(${program}-simulated PROPERTIES
    CLATTER_SIMULATED ON
    CUDA_RUNTIME_LIBRARY None
    LINKER_LANGUAGE CXX
    OUTPUT_NAME ${program}
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/ptxsim)
endfunction()
