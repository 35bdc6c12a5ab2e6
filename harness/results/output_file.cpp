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

// Renaming onto a link would replace the link, and not what it stands for.
std::string past_links(const std::string& path) {
  std::error_code missing;
  const fs::path target = fs::canonical(path, missing);
  return missing ? path : target.string();
}

}  // namespace

bool is_special(const std::string& path) {
  std::error_code unreachable;
  return fs::exists(path, unreachable) && !fs::is_regular_file(path);
}

bool has_content(const std::string& path) {
  std::error_code unreachable;
  return fs::is_regular_file(path, unreachable) && fs::file_size(path) > 0;
}

void refuse_writing(const std::string& path, int error) {
  throw InputError(fmt::format("cannot write {}: {}", path, std::strerror(error)));
}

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
      refuse_writing(path, errno);
    }
    close(descriptor);
    const bool is_new = seen.insert(past_links(path)).second;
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

std::string draft_of(const std::string& path) {
  // Always the same name, so that kills leave no growing heap of drafts.
  return past_links(path) + ".part";
}

void put_in_place(const std::string& draft, const std::string& path) {
  if (std::rename(draft.c_str(), past_links(path).c_str()) != 0) {
    refuse_writing(path, errno);
  }
}

void replace_file(const std::string& path, const std::string& text) {
  const std::string draft = is_special(path) ? path : draft_of(path);
  GrowingFile{draft, text, /*continued=*/false}.sync();
  if (draft != path) {
    put_in_place(draft, path);
  }
}

GrowingFile::GrowingFile(std::string path, const std::string& header, bool continued)
    : path_{std::move(path)},
      descriptor_{open(path_.c_str(),
                       O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (continued ? 0 : O_TRUNC),
                       0666)} {
  if (descriptor_ < 0) {
    refuse_writing(path_, errno);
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
      refuse_writing(path_, errno);
    }
    rest.remove_prefix(written);
  }
}

bool GrowingFile::take_back(std::size_t size) const {
  if (is_special(path_)) {
    return false;
  }
  if (ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_END) - static_cast<off_t>(size)) != 0) {
    refuse_writing(path_, errno);
  }
  return true;
}

void GrowingFile::sync() const {
  // A network file system may report a full disk only here.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) {
    refuse_writing(path_, errno);
  }
}

}  // namespace collbench
