// The trajectory as CSV.
#pragma once

#include "base/output_file.hpp"
#include "clatter/world.hpp"

namespace clatter::exports {

/// Quoted as in RFC 4180, with an apostrophe before anything that a spreadsheet would take for a formula.
std::string csv_field(std::string_view text);

/// Three numbers that read back to the same bits, each after a comma.
std::string csv_fields(const Vec3& v);

class TrajectoryWriter {
 public:
  /// For a batch, each row ends with the number of its world.
  explicit TrajectoryWriter(const std::filesystem::path& path, bool batch = false);

  void write(const World& world, double time, const std::vector<BodyState>& states,
             std::optional<std::size_t> number = {});
  void commit() { file_.commit(); }

 private:
  base::OutputFile file_;
};

}  // namespace clatter::exports
