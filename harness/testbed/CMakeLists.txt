include(${PROJECT_SOURCE_DIR}/cmake/SimGrid.cmake)

collbench_layer(testbed UNOPTIMISED FOLDERS . LINKS collbench_model nlohmann_json::nlohmann_json)
set_source_files_properties(sim/sim.cpp PROPERTIES COMPILE_DEFINITIONS "${COLLBENCH_SIM_DEFINITIONS}")
collbench_tests(testbed tests LINKS collbench_testbed)

add_library(collbench_yield MODULE lab/module/yield.c)
target_compile_definitions(collbench_yield PRIVATE _GNU_SOURCE)
# It is loaded into programs that have no sanitizer.
target_compile_options(collbench_yield PRIVATE -fno-sanitize=all)
target_link_options(collbench_yield PRIVATE -fno-sanitize=all)

if(COLLBENCH_TESTS)
  # Stands for a user's own MPI program in the end-to-end tests.
  add_executable(lab_probe tests/lab_probe.cpp)
  target_link_libraries(lab_probe PRIVATE collbench_testbed MPI::MPI_CXX)
endif()
