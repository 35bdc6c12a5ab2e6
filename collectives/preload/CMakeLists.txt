file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(collbench_preload SHARED ${sources})
target_link_libraries(collbench_preload PRIVATE collbench_recorder collbench_profile ${CMAKE_DL_LIBS})
# Without this symbol the flags are those of the precompiled headers.
set_target_properties(collbench_preload PROPERTIES DEFINE_SYMBOL "")
target_precompile_headers(collbench_preload REUSE_FROM layer_headers)
collbench_exports(collbench_preload)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/programs ${PROJECT_BINARY_DIR}/examples)

# A sanitised library cannot be preloaded into a plain program.
if(COLLBENCH_TESTS AND NOT COLLBENCH_SANITIZE)
  add_executable(traced_program tests/traced_program.cpp)
  target_link_libraries(traced_program PRIVATE MPI::MPI_CXX)
  target_compile_options(traced_program PRIVATE -O0)
  collbench_tests(recording tests LINKS collbench_trace)
  add_dependencies(recording_tests
    collbench_preload traced_program collbench-example-cg collbench-example-wavefront)
  target_compile_definitions(recording_tests PRIVATE
    MPIEXEC="${MPIEXEC_EXECUTABLE}" PRELOAD="$<TARGET_FILE:collbench_preload>"
    PROGRAMS="$<TARGET_FILE_DIR:traced_program>")
  set_tests_properties(recording PROPERTIES
    RUN_SERIAL ON ENVIRONMENT "${COLLBENCH_MPI_TEST_ENVIRONMENT}")
endif()
