#include "benchmarks/exec/program_checks.hpp"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <optional>
#include <vector>

#include "collectives/base/errors.hpp"
#include "collectives/base/units.hpp"
#include "harness/testbed/process.hpp"

namespace collbench {
namespace {

using ElfHeader = ElfW(Ehdr);
using ElfSegment = ElfW(Phdr);
using ElfSection = ElfW(Shdr);
using ElfSymbol = ElfW(Sym);

template <class Value>
std::optional<Value> read_at(std::ifstream& file, std::size_t offset) {
  Value value{};
  file.seekg(static_cast<std::streamoff>(offset));
  return file.read(reinterpret_cast<char*>(&value), sizeof value) ? std::optional{value}
                                                                  : std::nullopt;
}

// Nothing for a script, or a program that may be run but not read.
std::optional<ElfHeader> elf_header_of(std::ifstream& file) {
  const auto header = read_at<ElfHeader>(file, 0);
  return header && std::memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 ? header : std::nullopt;
}

bool names_a_loader(std::ifstream& file, const ElfHeader& header) {
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    const auto segment = read_at<ElfSegment>(file, header.e_phoff + index * header.e_phentsize);
    if (segment && segment->p_type == PT_INTERP) {
      return true;
    }
  }
  return false;
}

// Nothing for a section past the size limit.
template <class Item>
std::vector<Item> contents_of(std::ifstream& file, const ElfSection& section) {
  constexpr std::size_t longest = 256 * MiB;
  std::vector<Item> items(section.sh_size <= longest ? section.sh_size / sizeof(Item) : 0);
  file.seekg(static_cast<std::streamoff>(section.sh_offset));
  file.read(reinterpret_cast<char*>(items.data()), std::ssize(items) * sizeof(Item));
  return items;
}

enum class MpiLinkage : std::uint8_t { unknown, imported, built_in };

// By one of its symbol tables, which may have been stripped. A tool that is linked in defines
// MPI_Init too, but only an MPI defines PMPI_Init.
MpiLinkage mpi_linkage(std::ifstream& file, const ElfHeader& header, unsigned table_type) {
  const auto section_at = [&](std::size_t index) {
    return read_at<ElfSection>(file, header.e_shoff + index * header.e_shentsize)
        .value_or(ElfSection{});
  };
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const ElfSection table = section_at(index);
    if (table.sh_type != table_type) {
      continue;
    }
    std::vector<char> names = contents_of<char>(file, section_at(table.sh_link));
    names.push_back('\0');
    for (const ElfSymbol& symbol : contents_of<ElfSymbol>(file, table)) {
      const std::string_view name = &names[std::min<std::size_t>(symbol.st_name, names.size() - 1)];
      if (symbol.st_shndx != SHN_UNDEF && name == "PMPI_Init") {
        return MpiLinkage::built_in;
      }
      if (symbol.st_shndx == SHN_UNDEF && (name.starts_with("MPI_") || name.starts_with("mpi_"))) {
        return MpiLinkage::imported;
      }
    }
  }
  return MpiLinkage::unknown;
}

// The loader's table comes first, since it is short and settles the matter for most programs.
bool holds_its_mpi(std::ifstream& file, const ElfHeader& header) {
  const MpiLinkage shown = mpi_linkage(file, header, SHT_DYNSYM);
  return (shown == MpiLinkage::unknown ? mpi_linkage(file, header, SHT_SYMTAB) : shown) ==
         MpiLinkage::built_in;
}

// Which MPI it uses shows only once its libraries are loaded, so the preload checks that.
void require_preloadable(const std::string& path) {
  std::ifstream file{path, std::ios::binary};
  std::ifstream own_file{own_program(), std::ios::binary};
  const auto header = elf_header_of(file);
  const auto own = elf_header_of(own_file);
  if (!header || !own) {
    return;
  }
  if (header->e_ident[EI_CLASS] != own->e_ident[EI_CLASS] || header->e_machine != own->e_machine) {
    throw InputError(fmt::format("{} was built for another kind of CPU than collbench", path));
  }
  if (!names_a_loader(file, *header)) {
    throw InputError(fmt::format(
        "{} is linked statically, so its MPI calls cannot be intercepted; link it dynamically",
        path));
  }
  if (holds_its_mpi(file, *header)) {
    throw InputError(fmt::format(
        "{} has its MPI linked in statically, so the calls cannot be intercepted; link it with the "
        "shared MPI library",
        path));
  }
}

}  // namespace

std::string find_preloadable_program(const std::string& name) {
  std::string path = find_program(name);
  if (path.empty() && !name.starts_with('/')) {
    path = find_program("./" + name);
  }
  if (path.empty()) {
    std::error_code ignored;
    throw InputError(std::filesystem::exists(name, ignored)
                         ? fmt::format("'{}' is not a program that you may run", name)
                         : fmt::format("cannot find the program '{}'", name));
  }
  require_preloadable(path);
  return path;
}

}  // namespace collbench
