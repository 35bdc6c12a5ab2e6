#pragma once

#include <string>

// A rank that fails in the middle of a collective may leave the others waiting for it for ever.
// Then the launch has to end, and these make it end with a `failed` row and exit status 1.
namespace collbench {

// What this rank appends to an open result file (if `descriptor` is one) and prints, should the
// launch be ended before the next call of this or of withdraw_last_words.
void leave_last_words(int descriptor, const std::string& row, const std::string& message);
void withdraw_last_words();

// Ends the launch, printing why, unless it is destroyed within some seconds.
class Ultimatum {
 public:
  explicit Ultimatum(const std::string& why);
  Ultimatum(const Ultimatum&) = delete;
  Ultimatum& operator=(const Ultimatum&) = delete;
  ~Ultimatum();
};

}  // namespace collbench
