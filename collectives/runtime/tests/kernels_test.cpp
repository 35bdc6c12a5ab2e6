#include "collectives/runtime/executor/kernels.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <complex>
#include <cstring>
#include <vector>

#include "collectives/base/random.hpp"
#include "collectives/runtime/executor/combine.hpp"

namespace collbench {
namespace {

template <class Element>
Element expected(MPI_Op op, Element a, Element b) {
  if (op == MPI_MIN || op == MPI_MAX) {
    return op == MPI_MIN ? std::min(a, b) : std::max(a, b);
  }
  if constexpr (std::is_integral_v<Element>) {
    const auto x = static_cast<std::uint64_t>(a);
    const auto y = static_cast<std::uint64_t>(b);
    const std::uint64_t bits = op == MPI_BAND ? x & y : op == MPI_BOR ? x | y : x ^ y;
    return static_cast<Element>(op == MPI_SUM ? x + y : op == MPI_PROD ? x * y : bits);
  } else {
    return op == MPI_SUM ? a + b : a * b;
  }
}

// Into a third buffer and over either operand, all out of alignment, with a guard at the end.
template <class Element>
void check_kernel(Kernel kernel, MPI_Op op, std::size_t count) {
  Random random{1, count};
  std::vector<Element> values[3];
  for (std::vector<Element>& list : values) {
    for (std::size_t i = 0; i <= count; ++i) {
      list.push_back(static_cast<Element>(static_cast<std::int64_t>(random.next())));
    }
  }
  const std::size_t size = count * sizeof(Element);
  for (int target = 0; target < 3; ++target) {
    std::vector<std::byte> buffers[3];
    for (int i = 0; i < 3; ++i) {
      buffers[i].resize(1 + size + sizeof(Element));
      std::memcpy(&buffers[i][1], values[i].data(), size + sizeof(Element));
    }
    std::vector<Element> wanted = values[target];
    for (std::size_t i = 0; i < count; ++i) {
      wanted[i] = expected(op, values[0][i], values[1][i]);
    }
    kernel(&buffers[0][1], &buffers[1][1], &buffers[target][1], static_cast<Bytes>(size));
    EXPECT_EQ(std::memcmp(&buffers[target][1], wanted.data(), size + sizeof(Element)), 0)
        << count << " elements of " << sizeof(Element) << " bytes, into buffer " << target;
  }
}

template <class Element>
void check_types(const std::vector<MPI_Datatype>& types) {
  std::vector<MPI_Op> ops{MPI_SUM, MPI_PROD, MPI_MIN, MPI_MAX};
  if (std::is_integral_v<Element>) {
    ops.insert(ops.end(), {MPI_BAND, MPI_BOR, MPI_BXOR});
  }
  for (MPI_Datatype type : types) {
    for (MPI_Op op : ops) {
      for (const Vectors vectors : {Vectors::baseline, Vectors::widest}) {
        const Kernel kernel = find_kernel(type, op, sizeof(Element), vectors);
        ASSERT_NE(kernel, nullptr);
        for (const std::size_t count : {0, 1, 7, 32, 77}) {
          check_kernel<Element>(kernel, op, count);
        }
      }
    }
  }
}

TEST(Kernels, AgreeWithPlainArithmetic) {
  check_types<std::int8_t>({MPI_INT8_T, MPI_SIGNED_CHAR});
  check_types<std::uint8_t>({MPI_UINT8_T, MPI_UNSIGNED_CHAR});
  check_types<std::int16_t>({MPI_INT16_T, MPI_SHORT});
  check_types<std::uint16_t>({MPI_UINT16_T, MPI_UNSIGNED_SHORT});
  check_types<std::int32_t>({MPI_INT32_T, MPI_INT, MPI_INTEGER});
  check_types<std::uint32_t>({MPI_UINT32_T, MPI_UNSIGNED});
  check_types<std::int64_t>({MPI_INT64_T, MPI_LONG, MPI_LONG_LONG});
  check_types<std::uint64_t>({MPI_UINT64_T, MPI_UNSIGNED_LONG, MPI_UNSIGNED_LONG_LONG});
  check_types<float>({MPI_FLOAT, MPI_REAL});
  check_types<double>({MPI_DOUBLE, MPI_DOUBLE_PRECISION});
}

template <class Element>
std::vector<Element> combined(Element left, Element right, MPI_Datatype type, MPI_Op op) {
  const std::vector<Element> lefts(100, left);
  std::vector<Element> rights(100, right);
  combine(reinterpret_cast<const std::byte*>(lefts.data()),
          reinterpret_cast<std::byte*>(rights.data()), 100 * Bytes{sizeof(Element)},
          sizeof(Element), {.type = type, .op = op});
  return rights;
}

TEST(Combine, SmallIntegersWrapInsteadOfSaturating) {
  EXPECT_EQ(combined<std::uint8_t>(200, 100, MPI_UINT8_T, MPI_SUM),
            std::vector<std::uint8_t>(100, 44));
  EXPECT_EQ(combined<short>(32767, 1, MPI_SHORT, MPI_SUM), std::vector<short>(100, -32768));
}

TEST(Combine, LeavesToMpiWhatHasNoKernel) {
  using Complex = std::complex<double>;
  EXPECT_EQ(combined<Complex>({1, 2}, {3, 4}, MPI_C_DOUBLE_COMPLEX, MPI_SUM)[99], Complex(4, 6));
  EXPECT_EQ(combined<Complex>({1, 2}, {3, 4}, MPI_C_DOUBLE_COMPLEX, MPI_PROD)[99], Complex(-5, 10));
  EXPECT_EQ(combined<long double>(1, 2, MPI_LONG_DOUBLE, MPI_SUM)[99], 3);
  EXPECT_EQ(combined(2, 4, MPI_INT, MPI_LAND)[99], 1);
  EXPECT_EQ(find_kernel(MPI_FLOAT, MPI_BAND, sizeof(float)), nullptr);
}

}  // namespace
}  // namespace collbench
