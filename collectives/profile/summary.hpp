#pragma once

#include "collectives/profile/profile.hpp"

namespace collbench {

// Lines for people: where the time went, and the most that better collectives could gain.
std::string summary_of(const Profile& profile, bool knew_the_links);

}  // namespace collbench
