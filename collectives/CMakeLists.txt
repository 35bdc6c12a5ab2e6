collbench_layer(schedule FOLDERS schedule LINKS fmt::fmt)
collbench_tests(schedule schedule/tests LINKS collbench_schedule)

collbench_layer(trace FOLDERS trace LINKS collbench_schedule)
collbench_tests(trace trace/tests LINKS collbench_trace)

collbench_layer(model FOLDERS model LINKS collbench_schedule nlohmann_json::nlohmann_json)
collbench_tests(model model/tests LINKS collbench_model)

collbench_layer(algorithms
  FOLDERS algorithms algorithms/catalogue algorithms/trees algorithms/flows algorithms/bcast
          algorithms/gather algorithms/reduce algorithms/allreduce algorithms/alltoallv
          algorithms/barrier algorithms/scatter algorithms/allgather algorithms/alltoall
          algorithms/pair
  LINKS collbench_model)
collbench_tests(algorithms algorithms/tests LINKS collbench_algorithms)

collbench_layer(runtime FOLDERS runtime runtime/shared runtime/selection
  LINKS collbench_algorithms MPI::MPI_CXX hwloc::hwloc)
if(COLLBENCH_TESTS)
  add_library(collbench_mpi_test_main STATIC runtime/tests/mpi_main.cpp)
  target_link_libraries(collbench_mpi_test_main PUBLIC collbench_runtime GTest::gtest)
endif()
collbench_tests(selection runtime/selection/tests LINKS collbench_runtime)
collbench_mpi_tests(runtime runtime/tests RANKS 1 2 3 5 8)
collbench_mpi_tests(shared runtime/shared/tests RANKS 1 2 3 5 8)

add_subdirectory(api)
add_subdirectory(preload)
