# Stands for a user's program, so it links nothing of collbench.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(collbench-application ${sources})
# For the header-only clock synchronisation.
target_include_directories(collbench-application PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(collbench-application PRIVATE MPI::MPI_CXX fmt::fmt)
