# Benchmarks of collbench itself.
add_executable(collbench-planning planning.cpp deciding.cpp)
target_link_libraries(collbench-planning PRIVATE collbench_selection benchmark::benchmark)

add_executable(collbench-prediction prediction.cpp)
target_link_libraries(collbench-prediction PRIVATE collbench_algorithms benchmark::benchmark)

add_executable(collbench-overhead overhead.cpp)
target_link_libraries(collbench-overhead PRIVATE collbench_commands)
collbench_link_first(collbench-overhead ${optimised_layers})

add_executable(collbench-call-cost call_cost.cpp)
target_link_libraries(collbench-call-cost PRIVATE MPI::MPI_CXX)
