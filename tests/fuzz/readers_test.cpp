// The fuzzers' seeds, and a few seeded changes to each.
#include "tests/fuzz/readers.hpp"

#include "base/envelope.hpp"
#include "base/input_file.hpp"
#include "tests/support.hpp"

namespace clatter::test {
namespace {

void try_changed(const std::string& bytes, void (*read)(std::string_view)) {
  Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    std::string changed = bytes;
    for (int k = 0; k < trial % 4; ++k) {
      const auto place = static_cast<std::size_t>(random.between(0, static_cast<double>(bytes.size())));
      changed[place] = static_cast<char>(static_cast<int>(random.between(0, 256)));
    }
    EXPECT_NO_THROW(read(changed)) << trial;
  }
}

TEST(Readers, TakeOrRefuseAnything) {
  for (const auto& seed : std::filesystem::directory_iterator(CLATTER_TEST_DATA "/../fuzz/seeds")) {
    SCOPED_TRACE(seed.path());
    const std::string bytes = base::read_file(seed, limits::scene_file_bytes, "");
    for (const auto read : {&try_scene, &try_shot, &try_checkpoint}) try_changed(bytes, read);
    if (seed.path().extension() != ".toml") continue;
    World world(parse_scene(bytes), one_cpu);
    world.step();
    try_changed(std::string(base::unsealed(base::checkpoint_format, to_bytes(world.snapshot()))), &try_checkpoint);
  }
}

}  // namespace
}  // namespace clatter::test
