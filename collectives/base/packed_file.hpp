#pragma once

#include <string>
#include <string_view>

namespace collbench {

// Throws InputError if `start`, the first bytes of the file, are those of a compressed file or
// an archive.
void refuse_packed(const std::string& path, std::string_view start);

}  // namespace collbench
