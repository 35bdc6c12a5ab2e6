# From fmt 12, the light header <fmt/core.h> declares fmt::format only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/Precompiled.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Unity.cmake)

# collbench_layer(NAME [UNOPTIMISED [EXCEPT source...]] [FOLDERS folder...] [LINKS target...])
# The static library collbench_NAME, from the sources in and below each folder, less their tests.
# The folder is NAME unless others are given. UNOPTIMISED is for code whose speed never shows.
function(collbench_layer name)
  cmake_parse_arguments(arg "UNOPTIMISED" "" "EXCEPT;FOLDERS;LINKS" ${ARGN})
  if(NOT arg_FOLDERS)
    set(arg_FOLDERS ${name})
  endif()
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_FOLDERS})
  list(FILTER sources EXCLUDE REGEX "(^|/)(tests|module)/")
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
  add_library(collbench_${name} STATIC ${sources})
  target_include_directories(collbench_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(collbench_${name} PUBLIC ${arg_LINKS})
  collbench_unity(collbench_${name} ${name} ${sources})
  if(arg_UNOPTIMISED)
    target_compile_options(collbench_${name} PRIVATE -O0)
    target_precompile_headers(collbench_${name} REUSE_FROM unoptimised_headers)
    set_source_files_properties(${arg_EXCEPT} PROPERTIES
                                COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
  else()
    target_precompile_headers(collbench_${name} REUSE_FROM layer_headers)
  endif()
endfunction()

# collbench_link_first(PROGRAM layer...)
# Of an inline function or a template, the linker keeps the first copy that it meets. This puts the
# optimised layers first, so that they never call a copy from an unoptimised one.
function(collbench_link_first program)
  foreach(layer ${ARGN})
    target_sources(${program} PRIVATE $<TARGET_OBJECTS:collbench_${layer}>)
  endforeach()
endfunction()

# Every GoogleTest program. Each run leaves a report, from which ci/test names the skipped tests.
add_custom_target(cpp_tests)
set(COLLBENCH_TEST_REPORTS ${PROJECT_BINARY_DIR}/test-reports)
set(COLLBENCH_TEST_TIMEOUT 300)
if(COLLBENCH_SANITIZE)
  set(COLLBENCH_TEST_TIMEOUT 900)
endif()

function(collbench_test_program name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  add_executable(${name}_tests ${sources})
  add_dependencies(cpp_tests ${name}_tests)
  target_link_libraries(${name}_tests PRIVATE ${ARGN})
  # Optimising GoogleTest's macros doubles the build time and buys nothing.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_precompile_headers(${name}_tests REUSE_FROM test_headers)
  # Position-independent like the precompiled headers, which an executable's -fPIE would void.
  target_compile_options(${name}_tests PRIVATE -fPIC)
  target_compile_definitions(${name}_tests
                             PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
endfunction()

# collbench_tests(NAME FOLDER LINKS target...)
# The GoogleTest program NAME_tests, from FOLDER/*_test.cpp. It needs no mpirun.
function(collbench_tests name folder)
  cmake_parse_arguments(arg "" "" "LINKS" ${ARGN})
  if(COLLBENCH_TESTS)
    collbench_test_program(${name} ${folder} ${arg_LINKS} GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1
                                  --gtest_output=xml:${COLLBENCH_TEST_REPORTS}/${name}.xml)
    set_tests_properties(${name} PROPERTIES TIMEOUT ${COLLBENCH_TEST_TIMEOUT})
  endif()
endfunction()

# Lets Open MPI 4 and 5 run as root and with more ranks than cores, and start without a search for
# fabrics.
set(COLLBENCH_MPI_TEST_ENVIRONMENT
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)

# collbench_mpi_tests(NAME FOLDER RANKS count... LINKS target...)
# The same under mpirun, once for each rank count. Use EXPECT, not ASSERT, before a collective call.
function(collbench_mpi_tests name folder)
  cmake_parse_arguments(arg "" "" "RANKS;LINKS" ${ARGN})
  if(NOT COLLBENCH_TESTS)
    return()
  endif()
  collbench_test_program(${name} ${folder} ${arg_LINKS} collbench_mpi_test_main)
  foreach(ranks ${arg_RANKS})
    add_test(NAME ${name}_on_${ranks}
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                     $<TARGET_FILE:${name}_tests> --gtest_brief=1
                     --gtest_output=xml:${COLLBENCH_TEST_REPORTS}/${name}_on_${ranks}.xml)
    # MPICH spins while it waits, which makes more ranks than cores slow.
    set_tests_properties(${name}_on_${ranks} PROPERTIES
      TIMEOUT ${COLLBENCH_TEST_TIMEOUT} RUN_SERIAL ON
      ENVIRONMENT "${COLLBENCH_MPI_TEST_ENVIRONMENT}")
  endforeach()
endfunction()
