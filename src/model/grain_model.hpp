// The host's description of a world's grains, loose or in soft bodies.
#pragma once

#include "shapes/soft_lattice.hpp"

namespace clatter::model {

struct GrainSet {
  std::string name, material;
  std::shared_ptr<const shapes::SoftLattice> lattice;  // of a soft body
};

/// What the device does not have yet.
struct NewGrains {
  std::vector<kernels::Grain> grains;
  std::vector<kernels::SoftSite> sites;
  std::vector<kernels::SoftCluster> clusters;
};

/// What new grains will be among.
struct Surroundings {
  const WorldDef& settings;
  int material;
  double lowest;    // the least height against gravity that anything has, which is how far they may fall
  double cohesion;  // the most that they have with any material
};

/// Of a grain.
double mass_of_ball(double radius, double density);

struct SavedGrains;

/// Each `add` either succeeds or throws KeyError and changes nothing.
class GrainModel {
 public:
  void add(const GrainsDef& grains, double density, const Surroundings& around);
  /// Returns the group. `index` is the place that the body will have.
  int add(const BodyDef& definition, const kernels::Body& body, const kernels::BodyModel& model, int index,
          const std::shared_ptr<const shapes::SoftLattice>& lattice, const Surroundings& around);
  /// Gives an emitter its first places, and returns their group.
  int add(const EmitterDef& emitter, double density, const Surroundings& around);
  /// Gives it more.
  void add_places(int lead, int count);
  /// The lists of neighbours have to suit all that the emitter may make.
  void expect(const EmitterDef& emitter);
  void check_room(long long count) const;
  /// For an empty model; it is in saved.cpp. `lattices` are by body.
  void take_back(const SavedGrains& saved, const std::vector<MaterialDef>& materials,
                 const std::vector<std::shared_ptr<const shapes::SoftLattice>>& lattices);

  NewGrains take_new() { return std::exchange(new_, {}); }
  [[nodiscard]] const NewGrains& waiting() const { return new_; }
  /// A row for each material that grains have, against every material.
  [[nodiscard]] std::vector<kernels::GrainMix> mixes(const std::vector<kernels::ContactMaterial>& materials,
                                                     const std::vector<kernels::MaterialOverride>& overrides) const;

  [[nodiscard]] const std::vector<kernels::GrainGroup>& groups() const { return groups_; }
  [[nodiscard]] const std::vector<GrainSet>& sets() const { return sets_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int sites() const { return sites_; }
  [[nodiscard]] int clusters() const { return clusters_; }
  [[nodiscard]] int least_substeps() const { return least_substeps_; }
  [[nodiscard]] float skin() const { return kernels::skin_share * 2 * smallest_; }
  [[nodiscard]] float largest_diameter() const { return 2 * largest_; }

 private:
  kernels::GrainGroup& add_group(std::vector<kernels::Grain> grains, GrainSet set, const Surroundings& around,
                                 double required_substeps);
  kernels::GrainGroup& append(std::vector<kernels::Grain> grains, GrainSet set, kernels::GrainGroup group);

  std::vector<kernels::GrainGroup> groups_;
  std::vector<GrainSet> sets_;
  std::vector<int> materials_;
  NewGrains new_;
  int count_ = 0, sites_ = 0, clusters_ = 0, least_substeps_ = 0;
  float smallest_ = kernels::runaway, largest_ = 0;  // radii
};

}  // namespace clatter::model
