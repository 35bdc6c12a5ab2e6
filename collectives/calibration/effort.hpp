#pragma once

namespace collbench {

// A quick calibration has shorter streams, tries fewer ways to find racks, and leaves out what only
// predictions need. It is good enough to plan with.
enum class Effort { full, quick };

}  // namespace collbench
