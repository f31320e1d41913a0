// The loads on what does not yield, and the flows through emitters and sinks, as tables and charts against time.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clatter/world.hpp"
#include "export/chart.hpp"

namespace clatter::exports {

class Gauges {
 public:
  static constexpr std::string_view load_heading = "time,body,fx,fy,fz,tx,ty,tz\n";
  static constexpr std::string_view flow_heading = "time,name,kind,count,mass,rate\n";

  /// It keeps the points for `charts` only if it is `charted`.
  Gauges(const World& world, bool charted);
  /// After each step.
  void take_step();

  struct Rows {
    std::string loads, flows;
  };
  /// Of the means over the steps since the last call.
  Rows read(double time);
  [[nodiscard]] std::vector<Chart> charts() const;

 private:
  struct Sum {
    Vec3 force{0}, torque{0};
  };

  const World& world_;
  bool charted_;
  int steps_ = 0;
  std::map<std::string, Sum> sums_;
  std::vector<Flow> last_;
  std::map<std::string, Series> loads_, rates_;
};

}  // namespace clatter::exports
