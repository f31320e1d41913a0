// The grains as CSV.
#pragma once

#include "io/trajectory.hpp"

namespace clatter::io {

class GrainWriter {
 public:
  explicit GrainWriter(const std::filesystem::path& path);

  void write(const World& world);
  void commit() { file_.commit(); }

 private:
  OutputFile file_;
};

}  // namespace clatter::io
