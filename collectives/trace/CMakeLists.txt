# Reading needs no MPI.
collbench_layer(trace FOLDERS read LINKS collbench_schedule)
target_sources(collbench_trace PRIVATE format.cpp)
collbench_tests(trace tests LINKS collbench_trace)

collbench_layer(recorder FOLDERS record LINKS collbench_trace collbench_engine)
