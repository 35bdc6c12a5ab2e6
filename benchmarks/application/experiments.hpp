#pragma once

#include <fmt/core.h>

#include <cstdio>
#include <utility>

#include "command_line.hpp"
#include "stopwatch.hpp"

namespace application {

void compare(const CommandLine& line);
void measure_overhead(const CommandLine& line);
void adapt(const CommandLine& line);

template <class... Values>
void print_once(fmt::format_string<Values...> format, Values&&... values) {
  if (world_rank() == 0) {
    fmt::print(format, std::forward<Values>(values)...);
    std::fflush(stdout);
  }
}

}  // namespace application
