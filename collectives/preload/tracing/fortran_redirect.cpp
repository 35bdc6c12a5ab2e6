#include "collectives/preload/tracing/fortran_redirect.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace collbench::preload {
namespace {

using Address = ElfW(Addr);

struct LoadedLibrary {
  Address base;
  std::span<const ElfW(Phdr)> segments;
};

std::vector<LoadedLibrary> fortran_libraries() {
  std::vector<LoadedLibrary> found;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        const std::string_view path = library->dlpi_name;
        const std::string_view name = path.substr(path.rfind('/') + 1);
        const auto has = [&](const char* part) { return name.find(part) != name.npos; };
        // Open MPI's two, and MPICH's libmpifort or libmpichfort.
        if (name.starts_with("libmpi") && (has("_mpifh") || has("_usempif08") || has("fort"))) {
          static_cast<decltype(found)*>(list)->push_back(
              {library->dlpi_addr, {library->dlpi_phdr, library->dlpi_phnum}});
        }
        return 0;
      },
      &found);
  return found;
}

// Null unless the preload itself defines the function.
void* own_function(const char* name) {
  static const Dl_info self = [] {
    Dl_info info{};
    dladdr(reinterpret_cast<void*>(&redirect_fortran_calls), &info);
    return info;
  }();
  static void* const handle = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void* const function = dlsym(handle, name);
  Dl_info owner{};
  return dladdr(function, &owner) != 0 && owner.dli_fbase == self.dli_fbase ? function : nullptr;
}

// The loader makes the whole pages of one segment read-only once it has filled them.
bool overwrite(const LoadedLibrary& library, void** slot, void* value) {
  const auto page_size = static_cast<Address>(getpagesize());
  const Address page = reinterpret_cast<Address>(slot) / page_size * page_size;
  const bool is_sealed = std::ranges::any_of(library.segments, [&](const ElfW(Phdr) & segment) {
    const Address start = library.base + segment.p_vaddr;
    return segment.p_type == PT_GNU_RELRO && page + page_size > start &&
           page + page_size <= start + segment.p_memsz;
  });
  if (is_sealed &&
      mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0) {
    return false;
  }
  *slot = value;
  return !is_sealed || mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ) == 0;
}

Redirection redirect(const LoadedLibrary& library) {
  std::map<std::int64_t, Address> entries;
  for (const ElfW(Phdr) & segment : library.segments) {
    const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(library.base + segment.p_vaddr);
    for (; segment.p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; ++entry) {
      entries[entry->d_tag] = entry->d_un.d_ptr;
    }
  }
  if (sizeof(Address) != 8 || !entries.contains(DT_RELA)) {
    return Redirection::failed;
  }
  // Some loaders leave these addresses relative to the library.
  const auto table = [&](int tag) {
    return entries[tag] + (entries[tag] < library.base ? library.base : 0);
  };
  const auto* const symbols = reinterpret_cast<const ElfW(Sym)*>(table(DT_SYMTAB));
  const auto* const names = reinterpret_cast<const char*>(table(DT_STRTAB));

  Redirection outcome = Redirection::not_needed;
  for (const auto& [list, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    for (const ElfW(Rela) & import : std::span{reinterpret_cast<const ElfW(Rela)*>(table(list)),
                                               entries[size] / sizeof(ElfW(Rela))}) {
      const char* const name = names + symbols[ELF64_R_SYM(import.r_info)].st_name;
      void* const ours =
          std::string_view{name}.starts_with("PMPI_") ? own_function(name + 1) : nullptr;
      auto** const slot = reinterpret_cast<void**>(library.base + import.r_offset);
      if (ours != nullptr && *slot != ours) {
        if (!overwrite(library, slot, ours)) {
          return Redirection::failed;
        }
        outcome = Redirection::done;
      }
    }
  }
  return outcome;
}

}  // namespace

Redirection redirect_fortran_calls() {
  Redirection outcome = Redirection::not_needed;
  for (const LoadedLibrary& library : fortran_libraries()) {
    outcome = std::max(outcome, redirect(library));
  }
  return outcome;
}

}  // namespace collbench::preload
