add_executable(collbench-planning planning.cpp)
target_link_libraries(collbench-planning PRIVATE collbench_algorithms benchmark::benchmark)

add_executable(collbench-prediction prediction.cpp)
target_link_libraries(collbench-prediction PRIVATE collbench_algorithms benchmark::benchmark)
