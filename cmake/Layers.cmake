# From fmt 12, the light header <fmt/core.h> declares fmt::format only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
  target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

# collbench_layer(NAME FOLDERS folder... [LINKS target...])
# The static library collbench_NAME, from the sources directly in each folder.
function(collbench_layer name)
  cmake_parse_arguments(arg "" "" "FOLDERS;LINKS" ${ARGN})
  list(TRANSFORM arg_FOLDERS APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  add_library(collbench_${name} STATIC ${sources})
  target_include_directories(collbench_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(collbench_${name} PUBLIC ${arg_LINKS})
endfunction()

# collbench_tests(NAME FOLDER LINKS target...)
# The GoogleTest program NAME_tests, from FOLDER/*_test.cpp. It needs no mpirun.
function(collbench_tests name folder)
  cmake_parse_arguments(arg "" "" "LINKS" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_test.cpp)
  if(NOT COLLBENCH_TESTS OR NOT sources)
    return()
  endif()
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE ${arg_LINKS} GTest::gtest_main)
  # Optimising GoogleTest's macros doubles the build time and buys nothing.
  target_compile_options(${name}_tests PRIVATE -O0)
  target_compile_definitions(${name}_tests
                             PRIVATE TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/${folder}")
  add_test(NAME ${name} COMMAND ${name}_tests --gtest_brief=1)
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()
