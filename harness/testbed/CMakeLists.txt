include(${PROJECT_SOURCE_DIR}/cmake/SimGrid.cmake)

collbench_layer(testbed UNOPTIMISED FOLDERS . LINKS collbench_model nlohmann_json::nlohmann_json)
set_source_files_properties(sim/sim.cpp PROPERTIES COMPILE_DEFINITIONS "${COLLBENCH_SIM_DEFINITIONS}")
collbench_tests(testbed tests LINKS collbench_testbed)

if(COLLBENCH_TESTS)
  # Stands for a user's own MPI program in the end-to-end tests.
  add_executable(lab_probe tests/lab_probe.cpp)
  target_link_libraries(lab_probe PRIVATE collbench_testbed MPI::MPI_CXX)
endif()
