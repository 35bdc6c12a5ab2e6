# Finds SimGrid for `collbench sim`, and builds lib/collbench_sim.so: the program once more, on SMPI.
# Sets COLLBENCH_SIM_DEFINITIONS, which tell the launcher what was found.
option(COLLBENCH_SIMGRID "Build `collbench sim` if SimGrid is installed" ON)

find_library(SIMGRID_LIBRARY simgrid)
find_path(SIMGRID_INCLUDE_DIR smpi/smpi.h)
get_filename_component(simgrid_library_folder "${SIMGRID_LIBRARY}" DIRECTORY)
find_program(SIMGRID_SMPIMAIN smpimain HINTS "${simgrid_library_folder}/simgrid")

# Only the layers that call MPI are compiled again; the others are linked as they are.
function(collbench_sim_module)
  set(folder ${PROJECT_SOURCE_DIR}/harness/testbed/sim/module)
  add_library(collbench_sim MODULE ${PROJECT_SOURCE_DIR}/benchmarks/main.cpp ${folder}/entry.cpp)
  set(layers collbench_commands collbench_results collbench_health collbench_harness
             collbench_selection collbench_calibration collbench_runtime)
  foreach(layer ${layers})
    get_target_property(sources ${layer} SOURCES)
    target_sources(collbench_sim PRIVATE ${sources})
    collbench_unity(collbench_sim ${layer} ${sources})
    get_target_property(links ${layer} LINK_LIBRARIES)
    list(REMOVE_ITEM links ${layers} MPI::MPI_CXX collbench_tune_program)
    target_link_libraries(collbench_sim PRIVATE ${links})
  endforeach()
  target_include_directories(collbench_sim SYSTEM BEFORE PRIVATE ${SIMGRID_INCLUDE_DIR}/smpi)
  target_include_directories(collbench_sim SYSTEM PRIVATE ${SIMGRID_INCLUDE_DIR})
  target_compile_definitions(collbench_sim
    PRIVATE COLLBENCH_SIMULATED SMPI_NO_OVERRIDE_MALLOC main=collbench_main)
  # Its own speed does not show in simulated time, so spend less time optimising it.
  target_compile_options(collbench_sim PRIVATE -O1)
  # SMPI's macros must come first, so that no header sees both meanings of a name.
  target_precompile_headers(collbench_sim PRIVATE <smpi_helpers.h> ${COLLBENCH_COMMON_HEADERS})
  target_link_libraries(collbench_sim PRIVATE ${SIMGRID_LIBRARY})
  # Each rank loads a copy, so keep it small, and export nothing that the copies could share.
  target_link_options(collbench_sim PRIVATE
    LINKER:--strip-all LINKER:--no-undefined LINKER:--defsym=main=collbench_simulated_main
    "LINKER:--version-script=${folder}/exports.map")
  set_target_properties(collbench_sim PROPERTIES PREFIX "" EXPORT_COMPILE_COMMANDS OFF)
endfunction()

set(simulator "")
set(benchmark_soname "")
set(precision_setting "precision/timing")
if(COLLBENCH_SIMGRID AND SIMGRID_LIBRARY AND SIMGRID_INCLUDE_DIR AND SIMGRID_SMPIMAIN)
  set(simulator ${SIMGRID_SMPIMAIN})
  get_target_property(benchmark_type benchmark::benchmark TYPE)
  if(benchmark_type STREQUAL SHARED_LIBRARY)
    set(benchmark_soname $<TARGET_SONAME_FILE_NAME:benchmark::benchmark>)
  endif()
  file(STRINGS ${SIMGRID_INCLUDE_DIR}/simgrid/version.h version
       REGEX "define SIMGRID_VERSION_(MAJOR|MINOR) ")
  string(REGEX REPLACE "[^0-9]*([0-9]+)[^0-9]+([0-9]+).*" "\\1.\\2" version "${version}")
  if(version VERSION_LESS 3.33)
    set(precision_setting "surf/precision")
  endif()
  message(STATUS "Found SimGrid ${version}: building `collbench sim`")
  # Once every layer is defined.
  cmake_language(DEFER DIRECTORY ${PROJECT_SOURCE_DIR} CALL collbench_sim_module)
else()
  message(STATUS "No SimGrid: building without `collbench sim`")
endif()
set(COLLBENCH_SIM_DEFINITIONS
    COLLBENCH_SMPIMAIN="${simulator}"
    COLLBENCH_BENCHMARK_SONAME="${benchmark_soname}"
    COLLBENCH_SIMGRID_PRECISION="${precision_setting}")
