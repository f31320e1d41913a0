// The files that tests/data keeps, the values that they were saved with, and edits to their contents.
#pragma once

#include <fstream>
#include <functional>
#include <sstream>

#include "base/envelope.hpp"
#include "base/input_file.hpp"
#include "checkpoint/codec.hpp"
#include "clatter/limits.hpp"
#include "tests/support.hpp"

namespace clatter::test {

inline std::string kept_path(const std::string& name) { return CLATTER_TEST_DATA "/" + name; }
inline std::string kept_bytes(const std::string& name) {
  return base::read_file(kept_path(name), limits::checkpoint_bytes, "");
}

inline std::string edited(const std::string& bytes, const std::function<void(checkpoint::Document&)>& edit,
                          const base::Format& format = base::checkpoint_format) {
  checkpoint::Document document = checkpoint::unpacked(base::unsealed(format, bytes));
  edit(document);
  return base::sealed(format, checkpoint::packed(document));
}

/// The checkpoint as a release with another solver sees it.
inline std::string of_another_solver(const std::string& bytes) {
  return edited(bytes, [](checkpoint::Document& all) { all["solver_revision"] = 0; });
}

/// A line of a CSV that begins with a time and a name.
struct KeptRow {
  int step = 0;
  std::string name;
  std::vector<double> numbers;

  [[nodiscard]] Vec3 vector(std::size_t first) const {
    return {numbers.at(first), numbers.at(first + 1), numbers.at(first + 2)};
  }
};

inline std::vector<KeptRow> kept_rows(const std::string& name) {
  std::ifstream file(kept_path(name));
  std::vector<KeptRow> rows;
  std::string line;
  for (std::getline(file, line); std::getline(file, line);) {
    std::ranges::replace(line, ',', ' ');
    std::istringstream cells(line);
    double time = 0;
    KeptRow& row = rows.emplace_back();
    cells >> time >> row.name;
    row.step = static_cast<int>(std::lround(time / step_seconds));
    row.numbers.assign(std::istream_iterator<double>(cells), {});
  }
  return rows;
}

/// The row is one of a trajectory. `tolerance` is for the pose, and velocities get a hundred times as much.
inline void expect_as_kept(const World& world, const KeptRow& row, double tolerance) {
  SCOPED_TRACE(row.name + " at step " + std::to_string(row.step));
  const BodyState state = state_of(world, row.name);
  const Quat orientation(row.numbers.at(3), row.vector(4));
  EXPECT_TRUE(near(state.position, row.vector(0), tolerance));
  for (const Vec3& axis : {Vec3(1, 0, 0), Vec3(0, 1, 0)})
    EXPECT_TRUE(near(state.orientation * axis, orientation * axis, tolerance));
  EXPECT_TRUE(near(state.velocity, row.vector(7), 100 * tolerance));
  EXPECT_TRUE(near(state.angular_velocity, row.vector(10), 100 * tolerance));
}

}  // namespace clatter::test
