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
      return say("{}", usage);
  }
}

int complain(const std::exception& error, int status) {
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
    status = application::complain(error, 1);
  } catch (const std::invalid_argument& error) {
    status = application::complain(error, 2);
  }
  MPI_Finalize();
  return status;
}
