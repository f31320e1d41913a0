// libFuzzer's way into one of the readers.
#include <cstdint>

#include "tests/fuzz/readers.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clatter::test::CLATTER_READER({reinterpret_cast<const char*>(data), size});
  return 0;
}
