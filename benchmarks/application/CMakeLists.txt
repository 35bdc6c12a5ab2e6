# Stands for a user's program, so it links nothing of collbench.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(collbench-application ${sources})
target_link_libraries(collbench-application PRIVATE MPI::MPI_CXX fmt::fmt)
