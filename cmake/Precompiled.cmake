# Parsing the standard library is half of the build time, so it is done once for each set of flags.
set(COLLBENCH_COMMON_HEADERS
    <algorithm> <chrono> <cmath> <functional> <map> <memory> <numeric> <optional> <set> <span>
    <string> <variant> <vector> <fmt/core.h>)

function(collbench_precompile name)
  set(source ${PROJECT_BINARY_DIR}/${name}.cpp)
  file(CONFIGURE OUTPUT ${source} CONTENT "")
  add_library(${name} OBJECT ${source})
  target_precompile_headers(${name} PRIVATE ${COLLBENCH_COMMON_HEADERS} ${ARGN})
  target_link_libraries(${name} PRIVATE fmt::fmt)
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

collbench_precompile(layer_headers)
collbench_precompile(unoptimised_headers <filesystem> <fstream> <future>)
target_compile_options(unoptimised_headers PRIVATE -O0)
if(COLLBENCH_TESTS)
  collbench_precompile(test_headers <gtest/gtest.h>)
  target_link_libraries(test_headers PRIVATE GTest::gtest)
  target_compile_options(test_headers PRIVATE -O0)
endif()
