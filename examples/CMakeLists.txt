# A project of its own:  cmake -S examples -B example -DCMAKE_PREFIX_PATH=WHERE_COLLBENCH_IS
cmake_minimum_required(VERSION 3.22)
project(collbench_example LANGUAGES CXX)

find_package(collbench REQUIRED)
add_executable(average average.cpp)
target_link_libraries(average PRIVATE collbench::collbench)
