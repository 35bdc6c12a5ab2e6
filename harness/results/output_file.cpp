#include "harness/results/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <set>

#include "collectives/schedule/errors.hpp"

namespace collbench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& path, int error) {
  throw InputError(fmt::format("cannot write {}: {}", path, std::strerror(error)));
}

}  // namespace

void check_outputs(const std::vector<std::string>& paths, bool may_exist) {
  std::set<fs::path> seen;
  for (const std::string& path : paths) {
    if (path.empty()) {
      continue;
    }
    // Only trying tells: permissions say nothing of a read-only or special file system.
    const int created = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    const int descriptor = created < 0 && errno == EEXIST ? open(path.c_str(), O_WRONLY) : created;
    if (descriptor < 0) {
      refuse(path, errno);
    }
    close(descriptor);
    const bool is_new = seen.insert(fs::canonical(path)).second;
    if (created >= 0) {
      fs::remove(path);
    } else if (!may_exist && fs::is_regular_file(path)) {
      throw InputError(fmt::format("{} exists; name another file, or give --force", path));
    }
    if (!is_new) {
      throw InputError(fmt::format("{} is named for two different outputs", path));
    }
  }
}

void replace_file(const std::string& path, const std::string& text) {
  // Renaming onto a link or a device would replace that, and not what it stands for.
  const bool is_special = fs::exists(path) && !fs::is_regular_file(fs::symlink_status(path));
  const std::string draft = is_special ? path : fmt::format("{}.{}.part", path, getpid());
  GrowingFile{draft, text, /*continued=*/false};
  if (std::rename(draft.c_str(), path.c_str()) != 0) {
    refuse(path, errno);
  }
}

GrowingFile::GrowingFile(std::string path, const std::string& header, bool continued)
    : path_{std::move(path)},
      descriptor_{open(path_.c_str(),
                       O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (continued ? 0 : O_TRUNC),
                       0666)} {
  if (descriptor_ < 0) {
    refuse(path_, errno);
  }
  if (lseek(descriptor_, 0, SEEK_END) <= 0) {
    append(header);
  }
}

GrowingFile::~GrowingFile() {
  close(descriptor_);
}

void GrowingFile::append(const std::string& text) const {
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(descriptor_, rest.data(), rest.size());
    if (written < 0) {
      refuse(path_, errno);
    }
    rest.remove_prefix(written);
  }
}

}  // namespace collbench
