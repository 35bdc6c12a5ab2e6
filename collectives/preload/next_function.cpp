#include "collectives/preload/next_function.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace collbench::preload {
namespace {

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

// RTLD_NEXT skips what was opened with RTLD_LOCAL, such as the MPI Fortran library behind a Python
// extension. Those libraries come last in the list, and we come before any MPI library.
void* find_in_local_libraries(const char* name) {
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&find_next_definition), &own);
  const std::vector<std::string> paths = loaded_libraries();
  for (auto path = paths.rbegin(); path != paths.rend() && *path != own.dli_fname; ++path) {
    if (void* const library = dlopen(path->c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      // It then stays open, since the address is kept.
      if (void* const function = dlsym(library, name)) {
        return function;
      }
      dlclose(library);
    }
  }
  return nullptr;
}

}  // namespace

std::vector<std::string> rival_definitions(const char* name) {
  std::map<void*, std::string> definitions;
  for (const std::string& path : loaded_libraries()) {
    // The program itself has no path, and its address for a function may be that of a stub.
    void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) {
      continue;
    }
    Dl_info owner{};
    if (void* const function = dlsym(library, name);
        function != nullptr && !definitions.contains(function) && dladdr(function, &owner) != 0) {
      definitions[function] = owner.dli_fname;
    }
    dlclose(library);
  }
  if (definitions.size() < 2) {
    return {};
  }
  return {definitions.begin()->second, definitions.rbegin()->second};
}

void* find_next_definition(const char* name) {
  void* function = dlsym(RTLD_NEXT, name);
  if (function == nullptr) {
    function = find_in_local_libraries(name);
  }
  if (function == nullptr) {
    std::fprintf(stderr, "collbench: the program calls %s, which no loaded MPI library has\n",
                 name);
    std::abort();
  }
  return function;
}

}  // namespace collbench::preload
