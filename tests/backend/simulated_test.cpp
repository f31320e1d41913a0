// What only the simulated runtime can show: which calls the CUDA back end makes, and on which device.
// It has two devices here, an H100 and a T4.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "backend/buffer.hpp"
#include "backend/cuda_calls.hpp"
#include "tests/ptxsim/src/context.hpp"
#include "tests/ptxsim/src/cost.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

int callers_device() {
  int device = -1;
  EXPECT_EQ(cudaGetDevice(&device), cudaSuccess);
  return device;
}

/// All is at rest, so no frame needs more collision steps or more room than the one before.
Scene scene_with_a_grain() {
  Scene scene = tower_scene(1);
  scene.grains = {{.name = "pea", .material = "m", .grains = {{.position = {0.2, 0.01, 0}, .radius = 0.01}}}};
  return scene;
}

/// The general substep loop takes a world off the path of one launch for each frame, so that Thrust sorts and scans.
Scene staged_scene() {
  Scene scene = scene_with_a_grain();
  scene.world.spacing = 0.02;
  scene.world.shape_matching = ShapeMatching::particles;
  return scene;
}

class Cuda : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(cudaSetDevice(0), cudaSuccess); }
};

/// CUB has one kernel for short arrays, and others for long ones.
TEST_F(Cuda, ThrustNeitherWaitsNorAllocatesOnceItHasItsScratch) {
  for (const int number : {0, 1}) {
    for (const int count : {100, 9000}) {
      const auto device = backend::open(Backend::cuda, 0, number);
      backend::Buffer<int> size(*device);
      auto keys = backend::two_buffers<kernels::Key>(*device);
      auto values = backend::two_buffers<int>(*device);
      std::vector<kernels::Key> expected(count);
      std::ranges::generate(expected, std::mt19937_64(count));
      const backend::Extent extent{size.assign(std::span(&count, 1)), count};
      keys[0].assign(expected);
      values[0].assign(std::vector(count, 2));
      const auto sort_and_scan = [&] {
        device->sort("test", keys[0].data(), keys[1].reserve(count), extent);
        device->scan("test", values[0].data(), values[1].reserve(count), extent);
      };
      sort_and_scan();
      const ptxsim::Counts before = ptxsim::counts();
      sort_and_scan();
      EXPECT_EQ(ptxsim::counts().waits, before.waits);
      EXPECT_EQ(ptxsim::counts().allocations, before.allocations);
      std::ranges::sort(expected);
      EXPECT_EQ(keys[1].read(count), expected);
      EXPECT_EQ(values[1].at(count - 1), 2 * (count - 1));
    }
  }
}

double launches_of_thrust() {
  double launches = 0;
  for (const auto& [name, kernel] : ptxsim::counts().kernels)
    launches += name.starts_with("_ZN3cub") ? kernel.launches : 0;
  return launches;
}

TEST_F(Cuda, ASteadyFrameWaitsOnceAndAllocatesNothing) {
  for (const auto& [scene, staged] :
       {std::pair(tower_scene(2), false), {scene_with_a_grain(), false}, {staged_scene(), true}}) {
    World world(scene, {Backend::cuda});
    for (int frame = 0; frame < 3; ++frame) world.step();
    const ptxsim::Counts before = ptxsim::counts();
    const double thrust_before = launches_of_thrust();
    world.step();
    EXPECT_EQ(ptxsim::counts().waits - before.waits, 1);
    EXPECT_EQ(ptxsim::counts().allocations, before.allocations);
    EXPECT_EQ(launches_of_thrust() > thrust_before, staged);
    EXPECT_EQ(ptxsim::counts().launches - before.launches > 1, staged);
  }
}

TEST_F(Cuda, TheTimeOfOneLaunchIsSharedOutAmongItsStages) {
  World world(scene_with_a_grain(), {Backend::cuda});
  world.step();
  const auto seconds = world.statistics().stage_seconds;
  for (const char* stage : {"bounds", "grid", "grains", "contacts", "patches", "substeps", "islands"})
    EXPECT_TRUE(seconds.contains(stage)) << stage;
}

TEST_F(Cuda, ABatchAllocatesAndWaitsNoMoreForManyWorldsThanForOne) {
  const auto cost_of = [](int worlds) {
    const ptxsim::Counts before = ptxsim::counts();
    const Batch batch(std::vector(worlds, tower_scene(2)), {Backend::cuda});
    return std::pair(ptxsim::counts().allocations - before.allocations, ptxsim::counts().waits - before.waits);
  };
  EXPECT_EQ(cost_of(12), cost_of(1));
}

/// A T4 holds 160 of the narrowest blocks of the frame's kernel.
TEST_F(Cuda, BlocksTakeFurtherWorldsOfALargeBatch) {
  std::vector<Scene> scenes(163, tower_scene(1));
  scenes.back() = tower_scene(2);
  Batch gpu(scenes, {.device = 1});
  Batch cpu(scenes, {Backend::cpu});
  for (int frame = 0; frame < 3; ++frame) {
    const ptxsim::Counts before = ptxsim::counts();
    gpu.step();
    cpu.step();
    EXPECT_TRUE(frame < 2 || ptxsim::counts().allocations == before.allocations);
  }
  for (std::size_t i = 0; i < scenes.size(); ++i) EXPECT_EQ(gpu[i].hash(), cpu[i].hash()) << "world " << i;
}

TEST_F(Cuda, ByDefaultAWorldTakesTheCallersDeviceAndTouchesNoOther) {
  ASSERT_EQ(cudaSetDevice(1), cudaSuccess);
  ptxsim::context().devices_used.clear();
  EXPECT_TRUE(mentions(backend_info(Backend::automatic).description, "T4"));
  {
    World world(tower_scene(1));
    world.step();
    EXPECT_EQ(world.device(), 1);
  }
  EXPECT_EQ(ptxsim::context().devices_used, std::set{1});
}

TEST_F(Cuda, NoCallMovesTheCallerOffItsDevice) {
  for (const int ours : {0, 1}) {
    const int callers = 1 - ours;
    ASSERT_EQ(cudaSetDevice(callers), cudaSuccess);
    EXPECT_TRUE(mentions(backend_info(Backend::cuda, ours).description, ours == 0 ? "H100" : "T4"));
    EXPECT_EQ(callers_device(), callers);
    {
      World world(staged_scene(), {.device = ours});
      EXPECT_EQ(world.device(), ours);
      EXPECT_EQ(callers_device(), callers);
      world.step();
      world.restore(world.snapshot());
      EXPECT_EQ(callers_device(), callers);
      EXPECT_THROW(backend::open(Backend::cuda, 0, ours)->allocate(std::size_t{1} << 50), DeviceError);
      EXPECT_EQ(callers_device(), callers);
    }
    EXPECT_EQ(callers_device(), callers);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  }
}

TEST_F(Cuda, WorldsOnTwoDevicesStepInTurnFromAnyThread) {
  World first(tower_scene(1), {.device = 0});
  Batch second(std::vector(1, tower_scene(1)), {.device = 1});
  const auto step_both = [&] {
    first.step();
    second.step();
  };
  step_both();
  std::jthread(step_both).join();
  EXPECT_EQ(second[0].device(), 1);
  EXPECT_EQ(first.hash(), second[0].hash());
}

TEST_F(Cuda, ADeviceThatIsNotThereIsNamed) {
  EXPECT_TRUE(mentions(message_of<DeviceError>([] { const World world({}, {.device = 2}); }),
                       "there is no device 2; CUDA sees 2"));
}

/// Whether the expectations of `checks` hold in a fork of this process.
template <class Checks>
bool holds_in_a_child(const Checks& checks) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child == 0) {
    checks();
    static_cast<void>(std::fflush(nullptr));
    std::_Exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

void expect_a_fall_back() {
  EXPECT_EQ(World({}, {.threads = 1}).backend(), Backend::cpu);
  EXPECT_TRUE(mentions(message_of<DeviceError>([] { const World world({}, {Backend::cuda}); }), "forked"));
}

TEST_F(Cuda, AfterAForkAutoFallsBackAndErrorsNameTheCause) {
  EXPECT_TRUE(holds_in_a_child(expect_a_fall_back)) << "when only the program around us has used CUDA";
  World inherited(tower_scene(1));
  EXPECT_TRUE(holds_in_a_child([&] {
    expect_a_fall_back();
    EXPECT_TRUE(mentions(message_of<DeviceError>([&] { inherited.step(); }), ": this process was forked"));
  }));
  inherited.step();
  EXPECT_EQ(inherited.backend(), Backend::cuda);
}

TEST_F(Cuda, AdviceOnAnOldDriverNamesBothVersionsAndACure) {
  const std::string major = backend::explain(cudaErrorInsufficientDriver, 12040, 13000);
  EXPECT_TRUE(mentions(major, "for CUDA 12.4, and this build was made with 13.0; update the driver"));
  EXPECT_TRUE(mentions(major, "Toolkit no newer than 12.4"));
  const std::string minor = backend::explain(cudaErrorUnsupportedPtxVersion, 12020, 12080);
  EXPECT_TRUE(mentions(minor, "for CUDA 12.2, and this build was made with 12.8; update the driver"));
  EXPECT_TRUE(mentions(minor, "-DCMAKE_CUDA_ARCHITECTURES=native"));
  EXPECT_EQ(backend::explain(cudaErrorInsufficientDriver, 0, 13000), "no NVIDIA driver is installed");
}

}  // namespace
}  // namespace clatter::test
