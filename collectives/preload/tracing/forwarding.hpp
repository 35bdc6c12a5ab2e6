#pragma once

#include <tuple>

// Replaces an MPI function that is known only by its name and number of parameters. The types come
// from its declaration in mpi.h, so the compiler checks the number.
namespace collbench::preload {

template <class... Parameters>
std::tuple<Parameters...> parameters_of(int (*)(Parameters...));

template <auto function, int index>
using Parameter = std::tuple_element_t<index, decltype(parameters_of(function))>;

}  // namespace collbench::preload

#define COLLBENCH_EACH_1(each, f) each(f, 0)
#define COLLBENCH_EACH_2(each, f) COLLBENCH_EACH_1(each, f), each(f, 1)
#define COLLBENCH_EACH_3(each, f) COLLBENCH_EACH_2(each, f), each(f, 2)
#define COLLBENCH_EACH_4(each, f) COLLBENCH_EACH_3(each, f), each(f, 3)
#define COLLBENCH_EACH_5(each, f) COLLBENCH_EACH_4(each, f), each(f, 4)
#define COLLBENCH_EACH_6(each, f) COLLBENCH_EACH_5(each, f), each(f, 5)
#define COLLBENCH_EACH_7(each, f) COLLBENCH_EACH_6(each, f), each(f, 6)
#define COLLBENCH_EACH_8(each, f) COLLBENCH_EACH_7(each, f), each(f, 7)
#define COLLBENCH_EACH_9(each, f) COLLBENCH_EACH_8(each, f), each(f, 8)
#define COLLBENCH_EACH_10(each, f) COLLBENCH_EACH_9(each, f), each(f, 9)
#define COLLBENCH_EACH_11(each, f) COLLBENCH_EACH_10(each, f), each(f, 10)
#define COLLBENCH_EACH_12(each, f) COLLBENCH_EACH_11(each, f), each(f, 11)
#define COLLBENCH_EACH_13(each, f) COLLBENCH_EACH_12(each, f), each(f, 12)
#define COLLBENCH_PARAMETER(f, index) Parameter<f, index> a##index
#define COLLBENCH_ARGUMENT(f, index) a##index

// `statement` may use `record` and the arguments a0, a1, ...
#define COLLBENCH_FORWARD(name, parameters, statement)                                            \
  int name(COLLBENCH_EACH_##parameters(COLLBENCH_PARAMETER, P##name)) {                           \
    return traced(                                                                                \
        #name, [=] { return P##name(COLLBENCH_EACH_##parameters(COLLBENCH_ARGUMENT, P##name)); }, \
        [=](Record& record) { statement; });                                                      \
  }
