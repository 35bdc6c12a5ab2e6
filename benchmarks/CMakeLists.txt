set(optimised_layers runtime schedule model algorithms calibration selection base harness)

add_subdirectory(application)
add_subdirectory(patterns)
add_subdirectory(micro)

# Parsing a command line needs no speed, and optimising CLI11 takes long.
collbench_layer(cli UNOPTIMISED FOLDERS cli LINKS collbench_schedule CLI11::CLI11)
target_compile_definitions(collbench_cli PRIVATE COLLBENCH_VERSION="${PROJECT_VERSION}")

# These only set work up and report on it, but for a replay, which has millions of steps.
collbench_layer(commands UNOPTIMISED EXCEPT predict/replay.cpp predict/replay_collectives.cpp
  FOLDERS common sweep run list calibrate check tune exec predict explain print_pattern testbeds
  LINKS collbench_cli collbench_patterns collbench_results collbench_health collbench_profile
        collbench_trace)
# It runs the engine, and so is no part of the simulator's module.
collbench_layer(tune_program UNOPTIMISED LINKS collbench_commands collbench_engine collbench_profile)
target_link_libraries(collbench_commands PUBLIC collbench_tune_program)
collbench_tests(tuning tune/tests LINKS collbench_commands)

add_executable(collbench main.cpp)
target_link_libraries(collbench PRIVATE collbench_commands)
collbench_link_first(collbench ${optimised_layers} patterns trace engine profile)

if(COLLBENCH_TESTS)
  foreach(library faulty_gather faulty_rank)
    add_library(${library} MODULE tests/${library}.cpp)
    target_link_libraries(${library} PRIVATE MPI::MPI_CXX ${CMAKE_DL_LIBS})
  endforeach()
  add_executable(mpich_rules_sample tests/mpich_rules_sample.cpp)
  target_link_libraries(mpich_rules_sample PRIVATE collbench_commands)
endif()
