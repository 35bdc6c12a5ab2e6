# Plain MPI programs that know nothing of collbench, to be traced and predicted.
foreach(name cg wavefront)
  add_executable(collbench-example-${name} ${name}.cpp)
  target_link_libraries(collbench-example-${name} PRIVATE MPI::MPI_CXX)
endforeach()
