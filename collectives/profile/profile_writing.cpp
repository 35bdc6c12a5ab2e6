#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "collectives/base/text.hpp"
#include "collectives/profile/profile.hpp"

namespace collbench {
namespace {

std::string seconds_text(Time time) {
  return fmt::format("{}.{:09}", time.count() / 1'000'000'000, time.count() % 1'000'000'000);
}

template <class Item, class Format>
std::vector<std::string> texts_of(const std::vector<Item>& items, Format format) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Item& item : items) {
    texts.push_back(format(item));
  }
  return texts;
}

template <class Item, class Format>
std::string list_text(const std::vector<Item>& items, Format format) {
  return "[" + join(texts_of(items, format), ", ") + "]";
}

template <class Item, class Format>
std::string lines_text(const std::vector<Item>& items, const std::string& indent, Format format) {
  const std::string lines = join(texts_of(items, format), ",\n  " + indent);
  return items.empty() ? "[]" : fmt::format("[\n  {0}{1}\n{0}]", indent, lines);
}

template <class Number>
std::string numbers_text(const std::vector<Number>& numbers) {
  return list_text(numbers, [](Number number) { return std::to_string(number); });
}

std::string frequency_text(const Frequency& frequency) {
  return fmt::format("[{}, {}]", frequency.value, frequency.calls);
}

std::string sample_text(const ProfiledCall& sample, Collective collective) {
  std::string text = fmt::format(
      R"({{"root": {}, "size": {}, "arrivals_us": {})", sample.root, sample.size,
      list_text(sample.arrivals, [](Time time) { return fmt::format("{}", to_us(time)); }));
  if (has_traffic(collective)) {
    text += R"(, "transfers": )" + list_text(sample.transfers, [](const Transfer& transfer) {
              return fmt::format("[{},{},{}]", transfer.from, transfer.to, transfer.size);
            });
  } else if (has_shares(collective)) {
    text += R"(, "shares": )" + numbers_text(sample.shares);
  }
  return text + "}";
}

std::string cell_text(const ProfileCell& cell) {
  const auto text_of = [&](const ProfiledCall& call) { return sample_text(call, cell.collective); };
  return fmt::format(
      R"({{"collective": "{}", "communicator": {}, "from": {}, "concurrent_set": {},
     "calls": {}, "bytes": {}, "seconds": {}, "waiting_seconds": {},
     "sizes": {}, "roots": {},
     "element_size": {}, "commutative": {}, "in_place": {}, "contiguous": {},
     "counts_change": {}, "gap_seconds": {}, "back_to_back": {},
     "samples": {}}})",
      name_of(cell.collective), cell.communicator, cell.from, cell.concurrent_set, cell.calls,
      cell.bytes, seconds_text(cell.time), seconds_text(cell.waiting),
      list_text(cell.sizes, frequency_text), list_text(cell.roots, frequency_text),
      cell.element_size, cell.commutative, cell.in_place, cell.contiguous, cell.counts_change,
      seconds_text(cell.gap), cell.back_to_back, lines_text(cell.samples, "     ", text_of));
}

}  // namespace

std::string format_profile(const Profile& profile) {
  using nlohmann::json;
  return fmt::format(R"({{
  "format": "{}",
  "format_version": {},
  "program": {},
  "ranks": {},
  "wall_seconds": {},
  "unlisted_seconds": {},
  "point_to_point_seconds": {},
  "other_mpi_seconds": {},
  "least_wall_seconds": {},
  "communicators": {},
  "cells": {}
}}
)",
                     profile_format_name, profile_format_version,
                     json(profile.program).dump(-1, ' ', false, json::error_handler_t::replace),
                     profile.ranks, seconds_text(profile.wall), seconds_text(profile.unlisted),
                     seconds_text(profile.point_to_point), seconds_text(profile.other_mpi),
                     seconds_text(profile.min_wall),
                     lines_text(profile.communicators, "  ", numbers_text<Rank>),
                     lines_text(profile.cells, "  ", cell_text));
}

}  // namespace collbench
