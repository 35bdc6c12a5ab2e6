// A plain MPI program that shows what the preload does for an application.
#include "experiments.hpp"

namespace application {
namespace {

void run(const CommandLine& line) {
  switch (line.experiment) {
    case CommandLine::Experiment::compare:
      return compare(line);
    case CommandLine::Experiment::overhead:
      return measure_overhead(line);
    case CommandLine::Experiment::adapt:
      return adapt(line);
    case CommandLine::Experiment::help:
      return print_once("{}", usage);
  }
}

int report_error(const std::exception& error, int status) {
  if (world_rank() == 0) {
    fmt::print(stderr, "collbench-application: {}\n", error.what());
  }
  return status;
}

}  // namespace
}  // namespace application

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    application::run(application::parse_command_line(argc, argv));
  } catch (const application::WrongResult& error) {
    status = application::report_error(error, 1);
  } catch (const std::invalid_argument& error) {
    status = application::report_error(error, 2);
  }
  MPI_Finalize();
  return status;
}
