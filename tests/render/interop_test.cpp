// The order of the calls that share a buffer with CUDA, and the way round a refusal.
#include "render/interop.hpp"

#include "tests/support.hpp"

namespace clatter::test {
namespace {

class Recording final : public render::Interop {
 public:
  Recording(std::string& log, std::string refused) : log_(log), refused_(std::move(refused)) {}

  void* register_buffer(unsigned /*buffer*/) override {
    note("enrol");
    return this;
  }
  void unregister_buffer(void* /*resource*/) noexcept override { log_ += "withdraw "; }
  std::span<std::byte> map(void* /*resource*/) override {
    note("map");
    return memory_;
  }
  void unmap(void* /*resource*/) override { note("unmap"); }

 private:
  void note(const std::string& call) {
    log_ += call + " ";
    if (call == refused_) throw DeviceError(call + " was refused");
  }

  std::string& log_;
  std::string refused_;
  std::array<std::byte, 200> memory_{};
};

/// The calls that fill buffers of these sizes in turn, and then the reason for any refusal.
std::string calls_for(const std::vector<int>& sizes, const std::string& refused = "", bool on_gpu = true) {
  std::string log;
  render::Sharing sharing{std::make_unique<Recording>(log, refused), ""};
  {
    render::SharedBuffer buffer(
        sharing, {7, [&](std::size_t) { log += "resize "; }, [&](std::span<const std::byte>) { log += "upload "; }});
    for (const int size : sizes) {
      buffer.fill(size, on_gpu, [&](std::span<std::byte> bytes, Memory memory) {
        EXPECT_EQ(bytes.size(), size);
        log += memory == Memory::device ? "kernel " : "copy ";
      });
    }
  }
  return log + sharing.refusal;
}

TEST(Interop, RegistersOnceMapsEachFrameAndLetsGoBeforeAResize) {
  EXPECT_EQ(calls_for({10, 10, 100}),
            "resize enrol map kernel unmap map kernel unmap withdraw resize enrol map kernel unmap withdraw ");
}

TEST(Interop, AfterARefusalCopiesSaysWhyAndNeverAsksAgain) {
  EXPECT_EQ(calls_for({10, 10}, "enrol"), "resize enrol copy upload copy upload enrol was refused");
  EXPECT_EQ(calls_for({10, 10}, "map"), "resize enrol map withdraw copy upload copy upload map was refused");
  EXPECT_EQ(calls_for({10}, "unmap"), "resize enrol map kernel unmap withdraw copy upload unmap was refused");
  EXPECT_EQ(calls_for({300}), "resize enrol map unmap withdraw copy upload CUDA mapped less than the whole buffer");
}

TEST(Interop, IsLeftAloneByAWorldOnTheCpu) { EXPECT_EQ(calls_for({10}, "", false), "resize copy upload "); }

}  // namespace
}  // namespace clatter::test
