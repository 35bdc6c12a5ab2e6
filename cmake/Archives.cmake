# `cpack`: what `cmake --install` installs, as a .tar.gz or, with -G DEB, as a Debian package.
set(CPACK_GENERATOR TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_FILE_NAME collbench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The collbench contributors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Benchmark and tune MPI collectives")
set(CPACK_PACKAGE_DESCRIPTION
    "Finds the fastest algorithm for a cluster's nodes and traffic, and brings it
into applications through a library or a preload.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
# CPack's own source package would sweep up the build folders; `git archive` does not.
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# dpkg-shlibdeps sees libraries only, not the programs that collbench starts or is started by.
include(CheckCXXSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_CXX)
check_cxx_symbol_exists(OPEN_MPI mpi.h COLLBENCH_OPEN_MPI)
unset(CMAKE_REQUIRED_LIBRARIES)
if(COLLBENCH_OPEN_MPI)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS openmpi-bin)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libopenmpi-dev)
  set(recommended iproute2)
else()
  set(CPACK_DEBIAN_PACKAGE_DEPENDS mpich)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS libmpich-dev)
endif()
if(TARGET collbench_sim)
  # Debian ships the simulator's launcher with the headers.
  list(APPEND recommended libsimgrid-dev)
endif()
list(JOIN recommended ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS)

include(CPack)
