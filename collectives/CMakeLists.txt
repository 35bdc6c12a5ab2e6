# Each layer may use those above it; ci/layers.py holds includes to that.
collbench_layer(base LINKS fmt::fmt nlohmann_json::nlohmann_json)
collbench_tests(base base/tests LINKS collbench_base)

collbench_layer(schedule LINKS collbench_base)
collbench_tests(schedule schedule/tests LINKS collbench_schedule)

collbench_layer(model LINKS collbench_schedule)
collbench_tests(model model/tests LINKS collbench_model)

collbench_layer(algorithms LINKS collbench_model)
collbench_tests(algorithms algorithms/tests LINKS collbench_algorithms)

collbench_layer(runtime LINKS collbench_algorithms MPI::MPI_CXX hwloc::hwloc)
if(COLLBENCH_TESTS)
  add_library(collbench_mpi_test_main STATIC runtime/tests/mpi_main.cpp)
  target_link_libraries(collbench_mpi_test_main PUBLIC collbench_runtime GTest::gtest)
endif()
collbench_mpi_tests(runtime runtime/tests RANKS 1 2 3 5 8 LINKS collbench_selection)
collbench_mpi_tests(shm runtime/shm/tests RANKS 1 2 3 5 8)

collbench_layer(calibration LINKS collbench_runtime)
collbench_tests(calibration calibration/tests LINKS collbench_calibration)

collbench_layer(selection LINKS collbench_calibration)
collbench_tests(selection selection/tests LINKS collbench_selection)

collbench_layer(engine LINKS collbench_selection ${CMAKE_DL_LIBS})

collbench_layer(profile LINKS collbench_model)
collbench_tests(profile profile/tests LINKS collbench_profile)

add_subdirectory(trace)
add_subdirectory(api)
add_subdirectory(preload)
