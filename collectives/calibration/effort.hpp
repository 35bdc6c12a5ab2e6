#pragma once

namespace collbench {

// A quick calibration has shorter streams, tries fewer ways to find racks, and leaves out what only
// predictions need. It is good enough to plan with.
enum class Effort { full, quick };

// A node's link is taken to receive as fast as it sends, or gets the slower of its two rates.
enum class Directions { sending, both };

}  // namespace collbench
