add_executable(collbench-overhead overhead.cpp)
target_link_libraries(collbench-overhead PRIVATE collbench_commands)
