#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <set>

#include "collectives/base/json_field.hpp"
#include "collectives/base/text.hpp"
#include "collectives/profile/profile.hpp"

namespace collbench {
namespace {

constexpr int max_profiled_ranks = 1 << 24;
constexpr Bytes largest_block = Bytes{1} << 46;
constexpr std::int64_t largest_sum = std::int64_t{1} << 62;
constexpr double max_profiled_seconds = 1e9;

template <class Read>
auto list_from(const JsonField& list, Read read) {
  std::vector<decltype(read(list))> values;
  std::ranges::transform(list.items(), std::back_inserter(values), read);
  return values;
}

std::vector<JsonField> exactly(const JsonField& list, int count) {
  std::vector<JsonField> items = list.items();
  list.require(std::ssize(items) == count, fmt::format("a list of {} numbers", count));
  return items;
}

Time seconds_from(const JsonField& field) {
  return Time{std::llround(field.number(0, max_profiled_seconds) * 1e9)};
}

int index_from(const JsonField& field, std::int64_t count) {
  return static_cast<int>(field.whole_number(0, count - 1));
}

std::vector<Frequency> frequencies_from(const JsonField& list, Bytes least, Bytes below) {
  return list_from(list, [&](const JsonField& item) {
    const std::vector<JsonField> pair = exactly(item, 2);
    return Frequency{pair[0].whole_number(least, below - 1), pair[1].whole_number(1, largest_sum)};
  });
}

Bytes block_from(const JsonField& field, const ProfileCell& cell) {
  const Bytes size = field.whole_number(0, largest_block);
  field.require(size % cell.element_size == 0, "a multiple of element_size");
  return size;
}

Transfer transfer_from(const JsonField& item, const ProfileCell& cell, Rank root, int ranks) {
  const std::vector<JsonField> parts = exactly(item, 3);
  const Transfer transfer{index_from(parts[0], ranks), index_from(parts[1], ranks),
                          block_from(parts[2], cell)};
  const CollectiveSpec& spec = spec_of(cell.collective);
  item.require(spec.sources != Sources::root || transfer.from == root, "from the root");
  item.require(spec.receivers != Receivers::root || transfer.to == root, "to the root");
  return transfer;
}

ProfiledCall sample_from(const JsonField& field, const ProfileCell& cell, int ranks) {
  ProfiledCall sample{index_from(field["root"], ranks), block_from(field["size"], cell)};
  for (const JsonField& arrival : exactly(field["arrivals_us"], ranks)) {
    sample.arrivals.emplace_back(std::llround(arrival.number(0, max_profiled_seconds * 1e6) * 1e3));
  }
  if (has_traffic(cell.collective)) {
    sample.transfers = list_from(field["transfers"], [&](const JsonField& item) {
      return transfer_from(item, cell, sample.root, ranks);
    });
  } else if (has_shares(cell.collective)) {
    for (const JsonField& share : exactly(field["shares"], ranks)) {
      sample.shares.push_back(block_from(share, cell));
    }
  }
  return sample;
}

ProfileCell cell_from(const JsonField& field, const Profile& profile) {
  const std::string name = field["collective"].text();
  ProfileCell cell{
      .collective = field["collective"].naming_errors([&] { return parse_collective(name); }),
      .communicator = index_from(field["communicator"], std::ssize(profile.communicators)),
      .from = field["from"].whole_number(0, largest_block),
      .concurrent_set = index_from(field["concurrent_set"], INT_MAX),
      .calls = field["calls"].whole_number(1, largest_sum),
      .bytes = field["bytes"].whole_number(0, largest_sum),
      .time = seconds_from(field["seconds"]),
      .waiting = seconds_from(field["waiting_seconds"]),
      .element_size = field["element_size"].whole_number(1, largest_block),
      .commutative = field["commutative"].truth(),
      .in_place = field["in_place"].truth(),
      .contiguous = field["contiguous"].truth(),
      .counts_change = field["counts_change"].truth(),
      .gap = seconds_from(field["gap_seconds"]),
      .back_to_back = field["back_to_back"].truth()};
  field["from"].require(size_class_of(cell.from) == cell.from, "0 or a power of two");
  field["waiting_seconds"].require(cell.waiting <= cell.time, "at most `seconds`");
  const auto ranks = static_cast<int>(profile.members_of(cell).size());
  cell.sizes = frequencies_from(field["sizes"], cell.from, cell.below());
  field["sizes"].require(!cell.sizes.empty(), "a list of at least one size");
  cell.roots = frequencies_from(field["roots"], 0, ranks);
  cell.samples = list_from(field["samples"],
                           [&](const JsonField& item) { return sample_from(item, cell, ranks); });
  return cell;
}

std::vector<Rank> members_from(const JsonField& list, int ranks) {
  const auto members =
      list_from(list, [&](const JsonField& item) { return index_from(item, ranks); });
  const std::set<Rank> distinct{members.begin(), members.end()};
  list.require(!members.empty() && distinct.size() == members.size(), "a list of different ranks");
  return members;
}

Profile profile_from(const JsonField& file, std::optional<int> expected_ranks) {
  if (!file.has("format") || file["format"].json() != profile_format_name) {
    file.refuse(
        fmt::format(R"(not a profile: its field format must be "{}")", profile_format_name));
  }
  if (file["format_version"].json() != profile_format_version) {
    file.refuse(fmt::format("format_version must be {} for this version of collbench",
                            profile_format_version));
  }
  Profile profile{.program = file["program"].text(),
                  .ranks = static_cast<int>(file["ranks"].whole_number(1, max_profiled_ranks)),
                  .wall = seconds_from(file["wall_seconds"]),
                  .unlisted = seconds_from(file["unlisted_seconds"]),
                  .point_to_point = seconds_from(file["point_to_point_seconds"]),
                  .other_mpi = seconds_from(file["other_mpi_seconds"]),
                  .min_wall = seconds_from(file["least_wall_seconds"])};
  if (expected_ranks && profile.ranks != *expected_ranks) {
    file.refuse(fmt::format("the profile is of {}, but this launch has {}",
                            counted(profile.ranks, "rank"), *expected_ranks));
  }
  profile.communicators = list_from(file["communicators"], [&](const JsonField& item) {
    return members_from(item, profile.ranks);
  });
  profile.cells =
      list_from(file["cells"], [&](const JsonField& item) { return cell_from(item, profile); });
  return profile;
}

bool ends_too_soon(std::string_view json) {
  try {
    std::ignore = nlohmann::json::parse(json, nullptr, true, /*ignore_comments=*/true);
  } catch (const nlohmann::json::parse_error& error) {
    return error.byte > json.size();
  } catch (const nlohmann::json::exception&) {
    return false;
  }
  return false;
}

nlohmann::json whole_document(std::string_view json) {
  try {
    return parse_json(json, FieldNaming::prefixed);
  } catch (const InputError&) {
    if (ends_too_soon(json)) {
      throw InputError("the profile is cut off; record it again with `collbench exec --profile`");
    }
    throw;
  }
}

}  // namespace

Profile parse_profile(std::string_view json, const std::string& origin,
                      std::optional<int> expected_ranks) {
  try {
    return profile_from({whole_document(json), FieldNaming::prefixed}, expected_ranks);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", origin, error.what()));
  }
}

Profile read_profile(const std::string& path, std::optional<int> expected_ranks) {
  return parse_profile(read_file(path, "the profile", profile_size_limit), path, expected_ranks);
}

}  // namespace collbench
