// What each back end supplies, and the traps that the emulated one sets.
#include <algorithm>
#include <numeric>

#include "backend/buffer.hpp"
#include "backend/emulated_team.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

using backend::Buffer;

class Primitives : public OnBackend {};

TEST_P(Primitives, SortAndScanAtAwkwardSizes) {
  const auto device = backend::open(GetParam(), 0);
  Random random(1);
  for (const int count : {0, 1, 2, 31, 32, 33, 255, 257, 4097, 70001}) {
    const int capacity = count + 1 + count / 3;
    std::vector<kernels::Key> keys(count);
    std::vector<int> values(count);
    for (kernels::Key& key : keys)
      key = kernels::make_key(static_cast<unsigned>(random.between(0, 50)),
                              static_cast<unsigned>(random.between(0, 4e9)));
    for (int& value : values) value = static_cast<int>(random.between(0, 9));
    Buffer<int> size(*device);
    Buffer<kernels::Key> unsorted(*device);
    Buffer<kernels::Key> sorted(*device);
    Buffer<int> addends(*device);
    Buffer<int> sums(*device);
    size.assign(std::span(&count, 1));
    unsorted.reserve(capacity);
    unsorted.write(keys);
    addends.reserve(capacity);
    addends.write(values);
    device->sort("test", unsorted.data(), sorted.reserve(capacity), {size.data(), capacity});
    device->scan("test", addends.data(), sums.reserve(capacity), {size.data(), capacity});
    std::ranges::sort(keys);
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    EXPECT_EQ(sorted.read(count), keys);
    EXPECT_EQ(sums.read(count), values);
  }
}

TEST_P(Primitives, ABufferKeepsItsContentsAsItGrows) {
  const auto device = backend::open(GetParam(), 0);
  Random random(2);
  Buffer<int> buffer(*device);
  std::vector<int> expected;
  for (int round = 0; round < 40; ++round) {
    const std::size_t kept = expected.size();
    expected.resize(kept + static_cast<std::size_t>(random.between(0, 300)), round);
    buffer.reserve(expected.size(), kept);
    buffer.write(std::span(expected).subspan(kept), kept);
    ASSERT_EQ(buffer.read(expected.size()), expected);
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, Primitives, testing::Values(Backend::cpu, Backend::emulated, Backend::cuda),
                         backend_name);

TEST(Emulated, MemoryStartsOutPoisoned) {
  const auto device = backend::open(Backend::emulated, 0);
  Buffer<float> buffer(*device);
  buffer.reserve(3);
  EXPECT_TRUE(std::isnan(buffer.at(2)));
}

TEST(EmulatedDeathTest, TheHostCannotTouchDeviceMemory) {
  const auto device = backend::open(Backend::emulated, 0);
  Buffer<int> buffer(*device);
  volatile int* memory = buffer.reserve(3);
  EXPECT_DEATH(*memory = 1, "");
}

TEST(Emulated, ThreadsRunInANewOrderEachTime) {
  backend::EmulatedTeam team(1);
  std::array<std::vector<int>, 2> orders;
  for (std::vector<int>& order : orders) team.for_each(1000, [&](int i) { order.push_back(i); });
  EXPECT_NE(orders[0], orders[1]);
  std::vector<int> all(1000);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(orders[0]);
  EXPECT_EQ(orders[0], all);
}

TEST(Emulated, CatchesAWriteToAValueThatSteersTheTeam) {
  backend::EmulatedTeam team(1);
  int flag = 0;
  EXPECT_EQ(team.read(flag), 0);
  EXPECT_THROW(team.once([&] { flag = 1; }), Error);
}

TEST(Backends, OnlyCudaTakesNoticeOfTheDevice) {
  EXPECT_EQ(World({}, {Backend::cpu, 1, 99}).device(), std::nullopt);
  EXPECT_TRUE(mentions(message_of<DeviceError>([] { const World world({}, {.device = 99}); }), "another device"));
  EXPECT_TRUE(mentions(message_of<InputError>([] { const World world({}, {.device = -2}); }), "device: -2"));
}

TEST(Backends, AutoTakesTheGpuIfAndOnlyIfThereIsOne) {
  const BackendInfo cuda = backend_info(Backend::cuda);
  EXPECT_EQ(World().backend(), cuda.available ? Backend::cuda : Backend::cpu);
  if (!cuda.available) {
    EXPECT_TRUE(mentions(message_of<DeviceError>([] { const World world({}, {Backend::cuda}); }), cuda.description));
  }
}

}  // namespace
}  // namespace clatter::test
