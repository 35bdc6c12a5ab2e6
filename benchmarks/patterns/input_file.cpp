#include "benchmarks/patterns/input_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include "collectives/schedule/errors.hpp"

namespace collbench {
namespace {

constexpr Bytes longest_file = 256 * MiB;
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

}  // namespace

InputFile::InputFile(std::string path, std::string_view kind) : path_{std::move(path)} {
  if (struct stat status{}; stat(path_.c_str(), &status) == 0 && status.st_size > longest_file) {
    throw InputError(
        fmt::format("{} {} is over the size limit of {}", kind, path_, format_bytes(longest_file)));
  }
  text_ = read_file(path_, kind, longest_file);
  if (text_.find('\0') != std::string::npos) {
    refuse(1, "this is UTF-16 or binary; save it as plain text in UTF-8");
  }
  if (text_.starts_with(byte_order_mark)) {
    text_.erase(0, byte_order_mark.size());
  }
}

void InputFile::refuse(std::int64_t line, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", path_, line, cause));
}

}  // namespace collbench
