add_subdirectory(testbed)

set(commit_source ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
add_custom_target(collbench_find_commit BYPRODUCTS ${commit_source}
  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_source}
          -P ${PROJECT_SOURCE_DIR}/cmake/WriteCommit.cmake VERBATIM)
add_library(collbench_commit STATIC ${commit_source})
add_dependencies(collbench_commit collbench_find_commit)

collbench_layer(harness FOLDERS timing validation supervision
  LINKS collbench_selection collbench_testbed -pthread)
# Files are written between cells. Resuming may read millions of samples.
collbench_layer(results UNOPTIMISED EXCEPT results/csv_columns.cpp results/csv_reader.cpp
  LINKS collbench_harness collbench_commit benchmark::benchmark nlohmann_json::nlohmann_json)
collbench_layer(health UNOPTIMISED EXCEPT health/latency_check.cpp health/outliers.cpp
  LINKS collbench_harness)
collbench_tests(health health/tests LINKS collbench_health)
collbench_mpi_tests(harness tests RANKS 1 2 4 LINKS collbench_results)
collbench_mpi_tests(every_mode validation/tests RANKS 9 LINKS collbench_harness)
