collbench_layer(api FOLDERS . LINKS collbench_engine)
target_include_directories(collbench_api PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

# What applications link: all layers in one file that shows only the public header's names.
add_library(collbench_library SHARED $<TARGET_OBJECTS:collbench_api>)
add_library(collbench::collbench ALIAS collbench_library)
target_link_libraries(collbench_library PUBLIC MPI::MPI_CXX PRIVATE collbench_engine)
target_include_directories(collbench_library
  INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(collbench_library INTERFACE cxx_std_14)
collbench_exports(collbench_library)
set_target_properties(collbench_library PROPERTIES
  OUTPUT_NAME collbench EXPORT_NAME collbench VERSION ${PROJECT_VERSION} SOVERSION 0)

collbench_mpi_tests(api tests RANKS 2 5 LINKS collbench_api)
if(COLLBENCH_TESTS)
  target_sources(api_tests PRIVATE tests/sample_call.cpp)
  # Idle ranks yield, since there may be more threads than cores.
  add_test(NAME api_with_threads
           COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:api_tests>
                   --gtest_brief=1 --gtest_filter=Threads.*)
  set(threaded OMPI_MPI_THREAD_LEVEL=3 OMPI_MCA_mpi_yield_when_idle=1
               MPIR_CVAR_DEFAULT_THREAD_LEVEL=MPI_THREAD_MULTIPLE)
  set_tests_properties(api_with_threads PROPERTIES
    TIMEOUT 120 RUN_SERIAL ON ENVIRONMENT "${COLLBENCH_MPI_TEST_ENVIRONMENT};${threaded}")
endif()
