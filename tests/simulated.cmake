# The tests that run on the simulated GPU. Their names begin with "Simulated.", and they need no card.
add_executable(clatter-simulated-tests backend/simulated_test.cpp)
target_link_libraries(clatter-simulated-tests PRIVATE clatter_test_support ptxsim)
target_compile_options(clatter-simulated-tests PRIVATE -O0)
set_target_properties(clatter-simulated-tests PROPERTIES CLATTER_SIMULATED ON CUDA_RUNTIME_LIBRARY None)

clatter_simulate(clatter-tests)
clatter_simulate(clatter-cli-tests)
add_dependencies(clatter-cli-tests-simulated clatter-simulated)
set_target_properties(clatter-tests-simulated clatter-cli-tests-simulated PROPERTIES EXCLUDE_FROM_ALL OFF)

if(CLATTER_SIMULATE_ALL)
  set(engine_cases "*/cuda")
  set(program_cases "-Window*:*GpuDrawing*")
else()
  string(JOIN ":" slow_cases
    *Parity.AtTheStartOfEveryBuiltInScene*
    *Parity.StageByStageOnParticles*
    *Parity.ThroughACollapse*
    *Parity.WithEachIntegrator*)
  set(engine_cases "*/cuda-${slow_cases}")
  string(JOIN ":" program_cases
    Program.AFailedRun*
    Program.AGpuThatIsNotThere*
    Program.InfoSays*
    Program.ParityCompares*
    Program.RunWrites*
    Render.DrawsWoodOnBaize
    Sweeping.AWorldOfABatch*)
endif()

set(simulated TEST_PREFIX Simulated. NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES LABELS simulated TIMEOUT 3600)
gtest_discover_tests(clatter-tests-simulated TEST_FILTER ${engine_cases} ${simulated})
gtest_discover_tests(clatter-cli-tests-simulated TEST_FILTER ${program_cases} ${simulated})
gtest_discover_tests(clatter-simulated-tests ${simulated} ENVIRONMENT PTXSIM_DEVICE=h100,t4)

add_test(NAME Simulated.OnAnOldDriverAutoFallsBackAndGivesTheCure COMMAND clatter-simulated run jenga --seconds 0)
set_tests_properties(Simulated.OnAnOldDriverAutoFallsBackAndGivesTheCure PROPERTIES
  LABELS simulated
  ENVIRONMENT PTXSIM_DRIVER=11.8
  PASS_REGULAR_EXPRESSION "on the CPU, since the NVIDIA driver is for CUDA 11.8.*update the driver")
