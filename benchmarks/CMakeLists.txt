add_subdirectory(application)
add_subdirectory(patterns)
add_subdirectory(micro)

# Parsing a command line needs no speed, and optimising CLI11 takes long.
collbench_layer(cli UNOPTIMISED FOLDERS cli LINKS collbench_schedule CLI11::CLI11)
target_compile_definitions(collbench_cli PRIVATE COLLBENCH_VERSION="${PROJECT_VERSION}")

collbench_layer(commands
  FOLDERS common sweep run list calibrate tune predict explain print_pattern testbeds
  LINKS collbench_cli collbench_patterns collbench_harness collbench_trace)
collbench_tests(tuning tune/tests LINKS collbench_commands)

add_executable(collbench main.cpp)
target_link_libraries(collbench PRIVATE collbench_commands)

if(COLLBENCH_TESTS)
  add_library(faulty_gather MODULE tests/faulty_gather.cpp)
  target_link_libraries(faulty_gather PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
endif()
