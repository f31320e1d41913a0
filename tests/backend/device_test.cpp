// What each back end supplies, and the traps that the emulated one sets.
#include <algorithm>
#include <numeric>

#include "backend/buffer.hpp"
#include "backend/emulated_team.hpp"
#include "backend/slabs.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

using backend::Buffer;

class Primitives : public OnBackend {};

TEST_P(Primitives, SortAndScanAtAwkwardSizes) {
  const auto device = backend::open(GetParam(), 0);
  Random random(1);
  for (const int count : {0, 1, 2, 31, 32, 33, 255, 256, 257, 1024, 1025, 4097, 70001}) {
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
    addends.reserve(capacity);
    addends.write(values);
    device->scan("test", addends.data(), sums.reserve(capacity), {size.data(), capacity});
    std::vector<kernels::Key> expected = keys;
    std::ranges::sort(expected);
    for (const bool seldom : {false, true}) {
      unsorted.write(keys);
      sorted.assign(std::vector<kernels::Key>(capacity));
      device->sort("test", unsorted.data(), sorted.data(), {size.data(), capacity, seldom});
      EXPECT_EQ(sorted.read(count), expected);
    }
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    EXPECT_EQ(sums.read(count), values);
  }
}

/// The CPU's sort skips the lower halves if they are in order already.
TEST_P(Primitives, SortKeysThatAreInOrderOfTheirLowerHalvesOrNearly) {
  const auto device = backend::open(GetParam(), 0);
  Random random(3);
  constexpr int count = 20000;
  for (const bool nearly : {false, true}) {
    std::vector<kernels::Key> keys(count);
    for (int i = 0; i < count; ++i) keys[i] = kernels::make_key(static_cast<unsigned>(random.between(0, 1e5)), i / 2);
    if (nearly) keys.back() = kernels::make_key(kernels::high_of(keys[count / 2]), 0);
    Buffer<int> size(*device);
    Buffer<kernels::Key> unsorted(*device);
    Buffer<kernels::Key> sorted(*device);
    device->sort("test", unsorted.assign(keys), sorted.reserve(count), {size.assign(std::array{count}), count});
    std::ranges::sort(keys);
    EXPECT_EQ(sorted.read(count), keys);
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

TEST(TeamPrimitives, SortEqualKeysAndScanZeros) {
  backend::EmulatedTeam team(1);
  Random random(3);
  for (const int count : {0, 1, 256, 257, 1025, 9000}) {
    std::vector<int> values(count);
    for (int& value : values) value = static_cast<int>(random.between(0, 3));
    std::vector<kernels::Key> keys(values.begin(), values.end());
    std::vector<kernels::Key> expected = keys;
    std::vector<kernels::Key> sorted(count);
    std::vector<int> sums(count);
    team.sort(keys.data(), sorted.data(), count);
    team.scan(values.data(), sums.data(), count, keys.data());
    std::ranges::sort(expected);
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    EXPECT_EQ(sorted, expected);
    EXPECT_EQ(sums, values);
  }
}

TEST(Slabs, ArraysNeverOverlapAndGapsJoinAgain) {
  backend::Slabs slabs;
  std::vector<std::vector<std::byte>> memory;
  const auto take = [&](std::size_t bytes) {
    return static_cast<std::byte*>(
        slabs.take(bytes, [&](std::size_t size) { return memory.emplace_back(size).data(); }));
  };
  std::map<std::byte*, std::size_t> live;
  Random random(4);
  for (int round = 0; round < 2000; ++round) {
    const auto bytes = static_cast<std::size_t>(random.between(1, 5000));
    ASSERT_TRUE(live.emplace(take(bytes), bytes).second);
    if (round % 3 != 0) continue;
    const auto gone = std::next(live.begin(), static_cast<int>(random.between(0, static_cast<double>(live.size()))));
    EXPECT_TRUE(slabs.give_back(live.extract(gone).key()));
  }
  const auto overlap = [](const auto& a, const auto& b) { return a.first + a.second > b.first; };
  EXPECT_TRUE(std::ranges::adjacent_find(live, overlap) == live.end());
  for (const auto& [start, bytes] : live) EXPECT_TRUE(slabs.give_back(start));
  EXPECT_FALSE(slabs.give_back(live.begin()->first));
  EXPECT_EQ(take(memory.at(0).size() - 1000), memory.at(0).data());
  EXPECT_EQ(memory.size(), 1);
}

TEST(Emulated, CatchesATeamThatNarrowsJustAfterARead) {
  backend::EmulatedTeam team(1);
  const int count = 1;
  EXPECT_THROW(team.narrow_for(team.read(count)), Error);
}

TEST(Emulated, ANarrowedGridHasOneBarrierForAllItsPhases) {
  backend::EmulatedTeam team(1);
  team.begin_launch(2 * backend::block_threads);
  for (const auto& [count, barriers] : {std::pair(1, 1), {100'000, 5}}) {
    team.grid_barriers = 0;
    ASSERT_TRUE(team.narrow_for(count));
    for (int phase = 0; phase < 5; ++phase) team.once([] {});
    team.widen();
    EXPECT_EQ(team.grid_barriers, barriers);
  }
}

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
