#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace collbench {

std::string_view trim(std::string_view text);
std::string upper_case(std::string_view text);
// Trimmed pieces; empty ones are kept.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
// "1 node", "2 nodes".
std::string counted(std::size_t count, std::string_view noun);

// Nothing unless the whole text is one finite number.
std::optional<double> parse_number(std::string_view text);

// "unknown KIND 'NAME'", with the nearest of the known names or, if none is near, all of them.
std::string unknown_name(std::string_view kind, std::string_view name,
                         const std::vector<std::string>& known);

// The whole file. Throws InputError, naming `kind` and the path, if it cannot be read or is
// longer than `limit` bytes.
std::string read_file(const std::string& path, std::string_view kind, std::size_t limit);

}  // namespace collbench
