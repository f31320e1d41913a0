// Covers a shape with the probes that it collides by, and gives a fine mesh its sampled distance field.
#pragma once

#include "kernels/data/probes.hpp"
#include "shapes/solid.hpp"

namespace clatter::shapes {

/// In the body's frame. The record's `first_` places are left for the device's owner to fill in.
struct Probes {
  kernels::ProbeSet record{};
  std::vector<kernels::Probe> probes;
  std::vector<kernels::ProbeNode> nodes;
  std::vector<kernels::BrickSite> sites;
  std::vector<kernels::Brick> bricks;
};

/// Those of a solid are made once, however many worlds use it.
std::shared_ptr<const Probes> probes_of(const std::shared_ptr<const Solid>& solid, const SolidRequest& request);
/// For half extents of 1. Their radii are shares of the least half extent.
Probes probes_of_boxes();

// The steps of probes_of.

kernels::Probe probe_at(kernels::ProbeKind kind, const Vec3& anchor, const Vec3& outward, double radius, double area);
/// Adds sliders: an odd number, so that what lies across the middle of the edge is not shared by two.
void cover_edge(const kernels::FeatureEdge& edge, double spacing, double radius, double area,
                std::vector<kernels::Probe>& probes);
/// `radius` is the most that a probe may have.
void cover_mesh(const Solid& solid, const SolidRequest& request, double radius, Probes& set);
/// Puts the probes in the order of the leaves.
void plant_tree(Probes& set);
/// Fills in the sites, the bricks and the record's field, on all of the machine's threads.
void sample_field(const Solid& solid, Probes& probes);

}  // namespace clatter::shapes
