#include "collectives/profile/packed_log.hpp"

#include <bit>

namespace collbench {
namespace {

// A number travels as its difference from a like one, in as many groups of 7 bits as that needs.
constexpr int bits_in_group = 7;
constexpr unsigned more_follows = 1U << bits_in_group;

struct LogWriter {
  std::string packed;

  void bytes(const void* part, std::size_t size) {
    packed.append(static_cast<const char*>(part), size);
  }

  void number(std::int64_t value, std::int64_t like) {
    const std::int64_t difference = value - like;
    // The sign goes into the lowest bit.
    std::uint64_t rest = std::rotl<std::uint64_t>(difference, 1) ^ (difference < 0 ? ~1ULL : 0);
    for (; rest >= more_follows; rest >>= bits_in_group) {
      packed.push_back(static_cast<char>(rest | more_follows));
    }
    packed.push_back(static_cast<char>(rest));
  }

  void time(Time value, Time like) { number(value.count(), like.count()); }
};

struct LogReader {
  std::string_view packed;

  void bytes(void* part, std::size_t size) {
    packed.remove_prefix(packed.copy(static_cast<char*>(part), size));
  }

  template <class Number>
  void number(Number& value, std::int64_t like) {
    std::uint64_t bits = 0;
    unsigned char group = more_follows;
    for (int shift = 0; group >= more_follows && !packed.empty(); shift += bits_in_group) {
      bytes(&group, 1);
      bits |= std::uint64_t{group % more_follows} << shift;
    }
    const auto difference = static_cast<std::int64_t>(std::rotr(bits ^ (bits % 2 ? ~1ULL : 0), 1));
    value = static_cast<Number>(like + difference);
  }

  void time(Time& value, Time like) {
    Time::rep count = 0;
    number(count, like.count());
    value = Time{count};
  }
};

// `stream` is a writer or a reader.
template <class List>
List& with_length(List& list, auto& stream) {
  std::int64_t length = std::ssize(list);
  stream.number(length, 0);
  if constexpr (!std::is_const_v<List>) {
    list.resize(length);
  }
  return list;
}

void transfer_numbers(auto& numbers, auto& stream) {
  for (std::int64_t last = 0; auto& number : with_length(numbers, stream)) {
    stream.number(number, last);
    last = number;
  }
}

void transfer_calls(auto& calls, auto& stream) {
  for (LoggedCall last; auto& call : with_length(calls, stream)) {
    stream.time(call.entered, last.left);
    stream.time(call.left, call.entered);
    stream.time(call.gap, {});
    stream.number(call.root, last.root);
    stream.number(call.size, last.size);
    stream.number(call.input, last.input);
    stream.number(call.number, last.number);
    last = call;
  }
}

void transfer_log(auto& log, auto& stream) {
  stream.bytes(&log.times, sizeof log.times);
  for (auto& series : with_length(log.series, stream)) {
    stream.bytes(&series.totals, sizeof series.totals);
    transfer_calls(series.calls, stream);
    transfer_numbers(series.counts, stream);
  }
  for (auto& members : with_length(log.communicators, stream)) {
    transfer_numbers(members, stream);
  }
}

}  // namespace

std::string pack_log(const RankLog& log) {
  LogWriter writer;
  transfer_log(log, writer);
  return std::move(writer.packed);
}

RankLog unpack_log(std::string_view packed) {
  RankLog log;
  LogReader reader{packed};
  transfer_log(log, reader);
  return log;
}

}  // namespace collbench
