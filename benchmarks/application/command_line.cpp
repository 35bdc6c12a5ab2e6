#include "command_line.hpp"

#include <fmt/core.h>
#include <getopt.h>

#include <cmath>
#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "calls.hpp"

namespace application {

const char* const usage = R"(Times MPI_X against PMPI_X in one launch. Run it under the preload.

collbench-application [COLLECTIVE...]            by default bcast, reduce and allreduce
collbench-application overhead [COLLECTIVE...]   what the preload adds to back-to-back calls
collbench-application adapt                      in the lab: allreduce while a link drops to 1/8

  -m, --message-size MIN:MAX | A,B,C   multiples of 8 bytes, with K or M; MIN:MAX doubles
  -i, --iterations N                   calls of each kind; for adapt, in each phase
  -t, --seconds S                      without -i, about so long a cell (0.3)
      --node N  --node-mbit R          adapt: the node that is slowed, and its rate (2, 400)
      --slowest-mbit R                 adapt: the slowest other link, for the bound (50)

The collectives are bcast, gather(v), scatter(v), allgather(v), alltoall(v), reduce, allreduce and
reduce_scatter(_block). A size is that of one block. Those with counts run a hotspot: ranks 0 and 1
get or give the full size, others an eighth.
)";

namespace {

constexpr double largest_size = 64 << 20;

double number_in(const std::string& text, double least, double most) {
  char* end = nullptr;
  double value = std::strtod(text.c_str(), &end);
  const std::string suffix = end;
  value *= suffix == "K" ? 1 << 10 : suffix == "M" ? 1 << 20 : suffix.empty() ? 1 : NAN;
  if (end == text.c_str() || !(value >= least && value <= most)) {
    throw std::invalid_argument(fmt::format("'{}' is no number from {} to {}", text, least, most));
  }
  return value;
}

std::int64_t size_in(const std::string& text) {
  const auto size = static_cast<std::int64_t>(number_in(text, sizeof(double), largest_size));
  if (size % sizeof(double) != 0) {
    throw std::invalid_argument(fmt::format("the size {} is no multiple of 8", text));
  }
  return size;
}

std::vector<std::int64_t> sizes_in(const std::string& text) {
  std::vector<std::int64_t> sizes;
  std::istringstream items{text};
  for (std::string item; std::getline(items, item, ',');) {
    const std::size_t colon = item.find(':');
    const std::int64_t last = size_in(colon == std::string::npos ? item : item.substr(colon + 1));
    for (std::int64_t size = size_in(item.substr(0, colon)); size <= last; size *= 2) {
      sizes.push_back(size);
    }
  }
  if (sizes.empty()) {
    throw std::invalid_argument(fmt::format("'{}' names no size", text));
  }
  return sizes;
}

void read_options(int argc, char** argv, CommandLine& line) {
  const option known[] = {{"message-size", required_argument, nullptr, 'm'},
                          {"iterations", required_argument, nullptr, 'i'},
                          {"seconds", required_argument, nullptr, 't'},
                          {"node", required_argument, nullptr, 'n'},
                          {"node-mbit", required_argument, nullptr, 'r'},
                          {"slowest-mbit", required_argument, nullptr, 's'},
                          {"help", no_argument, nullptr, 'h'},
                          {}};
  for (int letter = 0; (letter = getopt_long(argc, argv, ":m:i:t:h", known, nullptr)) != -1;) {
    switch (letter) {
      case 'm':
        line.sizes = sizes_in(optarg);
        break;
      case 'i':
        line.iterations = static_cast<int>(number_in(optarg, 1, 1e6));
        break;
      case 't':
        line.seconds = number_in(optarg, 0, 3600);
        break;
      case 'n':
        line.node = static_cast<int>(number_in(optarg, 0, 1e6));
        break;
      case 'r':
        line.node_mbit = number_in(optarg, 1, 1e6);
        break;
      case 's':
        line.slowest_mbit = number_in(optarg, 0.1, 1e6);
        break;
      case 'h':
        line.experiment = CommandLine::Experiment::help;
        return;
      default:
        throw std::invalid_argument(
            fmt::format("'{}' is unknown or lacks its value; see --help", argv[optind - 1]));
    }
  }
}

}  // namespace

CommandLine parse_command_line(int argc, char** argv) {
  using enum CommandLine::Experiment;
  CommandLine line;
  read_options(argc, argv, line);
  for (int i = optind; i < argc && line.experiment != help; ++i) {
    const std::string word = argv[i];
    if (i == optind && (word == "overhead" || word == "adapt")) {
      line.experiment = word == "adapt" ? adapt : overhead;
    } else if (line.experiment != adapt && find_call(word) != nullptr) {
      line.collectives.push_back(word);
    } else {
      throw std::invalid_argument(fmt::format("did not expect '{}'; see --help", word));
    }
  }
  if (line.collectives.empty()) {
    line.collectives = {"bcast", "reduce", "allreduce"};
  }
  if (line.sizes.empty()) {
    line.sizes = sizes_in(line.experiment == compare ? "8:4M"
                          : line.experiment == adapt ? "256K"
                                                     : "8");
  }
  return line;
}

}  // namespace application
