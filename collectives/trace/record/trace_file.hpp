#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>

#include "collectives/base/units.hpp"

namespace collbench::trace {

// One rank's file, behind a buffer of fixed size. After a failed write it drops everything, so the
// program goes on and the reader finds the file cut off.
class TraceFile {
 public:
  // Never replaces a file. Throws InputError.
  explicit TraceFile(std::string path);
  TraceFile(const TraceFile&) = delete;
  ~TraceFile() { close(); }

  void put(char letter) {
    make_room(1);
    buffer_[used_++] = letter;
  }

  void put(std::string_view text) {
    for (const char letter : text) {
      put(letter);
    }
  }

  // After a space.
  void put_number(std::int64_t number) {
    make_room(longest_number);
    char* const start = &buffer_[used_];
    *start = ' ';
    used_ += std::to_chars(start + 1, start + longest_number, number).ptr - start;
  }

  // Writes now if the next line might not fit, so that the write counts as time inside a call.
  void prepare_line() { make_room(16 * longest_number); }

  void flush();
  void close();
  void remove();
  Bytes size() const { return written_; }
  // Empty unless a write has failed.
  const std::string& failure() const { return failure_; }

 private:
  static constexpr std::size_t longest_number = 21;

  void make_room(std::size_t size) {
    if (used_ + size > buffer_.size()) [[unlikely]] {
      flush();
    }
  }
  void note_failure();

  std::string path_;
  int descriptor_;
  std::string failure_;
  Bytes written_ = 0;
  std::size_t used_ = 0;
  std::array<char, 64 * KiB> buffer_;
};

}  // namespace collbench::trace
