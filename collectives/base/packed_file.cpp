#include "collectives/base/packed_file.hpp"

#include <fmt/core.h>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::size_t offset;
  std::string_view bytes;
  std::string_view advice;
};

constexpr Signature signatures[] = {
    {0, "\x1F\x8B", "a gzip file; unpack it first, with gunzip or tar -xf"},
    {0, "\xFD\x37zXZ", "an xz file; unpack it first, with unxz or tar -xf"},
    {4, "1AY&SY", "a bzip2 file; unpack it first, with bunzip2 or tar -xf"},
    {0, "\x28\xB5\x2F\xFD", "a zstd file; unpack it first, with unzstd or tar -xf"},
    {0, "PK\x03\x04", "a zip file; unpack it first or, if it is a spreadsheet, save it as CSV"},
    {257, "ustar\0"sv, "a tar file; unpack it first, with tar -xf"},
    {257, "ustar  \0"sv, "a tar file; unpack it first, with tar -xf"},
};

}  // namespace

void refuse_packed(const std::string& path, std::string_view start) {
  for (const auto& [offset, bytes, advice] : signatures) {
    if (offset < start.size() && start.substr(offset).starts_with(bytes)) {
      throw InputError(fmt::format("{} is {}", path, advice));
    }
  }
}

}  // namespace collbench
