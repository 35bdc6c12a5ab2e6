#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/results/file_lock.hpp"
#include "harness/results/result_files.hpp"

namespace collbench {

// What earlier launches of a sweep have done.
//
// A case is done once its whole line is in the result CSV. All else about it is written before
// that, so whatever the other files hold of a case without a line is left over and goes.
struct Resumption {
  // False if there is nothing to go on from.
  bool continues = false;
  // By case_id, without their keys.
  std::map<std::string, Row> rows;
  // Cases during which a launch was cut off, and which get one more try.
  std::set<std::string> retried;
  // For the user.
  std::vector<std::string> notes;
};

// Reads the files of the sweep that `metadata` describes, whose cases in this launch are `keys`,
// and clears them of what is unfinished. Throws InputError, having changed nothing, if they are
// another sweep's or damaged.
Resumption resume_files(const ResultPaths& paths, const Metadata& metadata,
                        const std::vector<CaseKey>& keys, FileLock& lock);

}  // namespace collbench
