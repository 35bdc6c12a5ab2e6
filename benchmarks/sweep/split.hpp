#pragma once

#include <functional>
#include <string>
#include <vector>

#include "collectives/base/units.hpp"

namespace collbench {

// How --split divides a launch's ranks into communicators that run at once.
class Split {
 public:
  // "4" deals the ranks out in turn, and "4:block" keeps consecutive ones together.
  // Throws InputError.
  Split(const std::string& text, int ranks);

  // As the result column spells it.
  const std::string& name() const { return name_; }
  bool is_whole() const { return groups_.size() == 1; }
  // Each in rising order. No group is larger than one before it.
  const std::vector<std::vector<Rank>>& groups() const { return groups_; }
  int size_of(std::size_t group) const { return static_cast<int>(groups_[group].size()); }
  int group_of(Rank rank) const { return group_of_[rank]; }

  // Runs `work` with a group's size, and says in its InputError where that size comes from.
  void check_group(std::size_t group, const std::function<void(int ranks)>& work) const;

 private:
  std::string name_;
  std::vector<std::vector<Rank>> groups_;
  std::vector<int> group_of_;
};

}  // namespace collbench
