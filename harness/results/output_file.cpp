#include "harness/results/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <set>

#include "collectives/base/errors.hpp"

namespace collbench {
namespace {

namespace fs = std::filesystem;

// Renaming onto a link would replace the link, and not what it stands for.
std::string past_links(const std::string& path) {
  std::error_code missing;
  const fs::path target = fs::canonical(path, missing);
  return missing ? path : target.string();
}

// The same for all spellings of a path, whether the file exists or not.
fs::path identity_of(const std::string& path) {
  std::error_code unreachable;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path), unreachable);
  return unreachable ? fs::path{path} : resolved;
}

[[noreturn]] void fail_writing(const std::string& path, int error) {
  throw OutputError(fmt::format("cannot write {}: {}", path, std::strerror(error)));
}

// It never opens the file: others may be watching for it, and a pipe's reader would see its end.
void check_writable(const std::string& path) {
  if (struct stat entry{}; lstat(path.c_str(), &entry) == 0 || errno != ENOENT) {
    if (access(path.c_str(), W_OK) != 0) {
      refuse_writing(path, errno);
    }
    if (fs::is_directory(path)) {
      refuse_writing(path, EISDIR);
    }
    return;
  }
  // Only trying tells: a folder's permissions say nothing of a special file system.
  std::string trial = fs::path{path}.replace_filename(".collbench-XXXXXX");
  const int descriptor = mkstemp(trial.data());
  if (descriptor < 0) {
    refuse_writing(path, errno);
  }
  close(descriptor);
  unlink(trial.c_str());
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
    check_writable(path);
    if (!may_exist && fs::is_regular_file(path)) {
      throw InputError(fmt::format("{} exists; name another file, or give --force", path));
    }
    if (!seen.insert(identity_of(path)).second) {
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
    fail_writing(path, errno);
  }
}

void replace_file(const std::string& path, const std::string& text) {
  if (is_special(path)) {
    return GrowingFile{path, text, /*continued=*/false}.sync();
  }
  const std::string draft = draft_of(path);
  try {
    GrowingFile{draft, text, /*continued=*/false}.sync();
    put_in_place(draft, path);
  } catch (const OutputError&) {
    unlink(draft.c_str());
    throw;
  }
}

GrowingFile::GrowingFile(std::string path, const std::string& header, bool continued)
    : path_{std::move(path)},
      descriptor_{open(path_.c_str(),
                       O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (continued ? 0 : O_TRUNC),
                       0666)} {
  if (descriptor_ < 0) {
    fail_writing(path_, errno);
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
      fail_writing(path_, errno);
    }
    rest.remove_prefix(written);
  }
}

bool GrowingFile::take_back(std::size_t size) const {
  if (is_special(path_)) {
    return false;
  }
  if (ftruncate(descriptor_, lseek(descriptor_, 0, SEEK_END) - static_cast<off_t>(size)) != 0) {
    fail_writing(path_, errno);
  }
  return true;
}

void GrowingFile::sync() const {
  // A network file system may report a full disk only here.
  if (fdatasync(descriptor_) != 0 && errno != EINVAL) {
    fail_writing(path_, errno);
  }
}

}  // namespace collbench
