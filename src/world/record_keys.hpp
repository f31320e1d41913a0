// The keys and codes of the kernels' persistent records. Checkpoints and World::hash both go by them, so members can be
// renamed or moved without changing either. No text in quotes and no code may change, unless it is in the solver's part
// and checkpoint::solver_revision is raised.
#pragma once

#include "base/numbers.hpp"
#include "kernels/data/state.hpp"

namespace clatter::base {

template <>
inline constexpr auto codes_for<kernels::ActionKind> =
    by_enumerator<kernels::ActionKind, std::int32_t>({{kernels::ActionKind::force, 0},
                                                      {kernels::ActionKind::pull, 1},
                                                      {kernels::ActionKind::remove, 2},
                                                      {kernels::ActionKind::grip, 3},
                                                      {kernels::ActionKind::torque, 4}});
template <>
inline constexpr auto codes_for<kernels::BodyMode> =
    by_enumerator<kernels::BodyMode, std::int32_t>({{kernels::BodyMode::awake, 0},
                                                    {kernels::BodyMode::asleep, 1},
                                                    {kernels::BodyMode::fixed, 2},
                                                    {kernels::BodyMode::removed, 3},
                                                    {kernels::BodyMode::soft, 4}});

CLATTER_COLUMNS(kernels::Action, "Action", key("start", &T::start), key("end", &T::end), key("body", &T::body),
                key("kind", &T::kind), key("vector", &T::vector), key("point", &T::point),
                key("max_force", &T::max_force), key("unused", &T::unused),
                key("angular_velocity", &T::angular_velocity), key("max_torque", &T::max_torque),
                key("axis_force", &T::axis_force), key("axis_torque", &T::axis_torque));
CLATTER_COLUMNS(kernels::Command, "Command", key("force", &T::force), key("torque", &T::torque),
                key("velocity", &T::velocity), key("angular_velocity", &T::angular_velocity),
                key("max_force", &T::max_force), key("max_torque", &T::max_torque));
template <>
inline constexpr auto codes_for<kernels::JointStatus> = by_enumerator<kernels::JointStatus, std::int32_t>(
    {{kernels::JointStatus::whole, 0}, {kernels::JointStatus::broken, 1}, {kernels::JointStatus::gone, 2}});
template <>
inline constexpr auto codes_for<kernels::Hold> =
    by_enumerator<kernels::Hold, std::int32_t>({{kernels::Hold::none, 0},
                                                {kernels::Hold::low, 1},
                                                {kernels::Hold::high, 2},
                                                {kernels::Hold::friction, 3},
                                                {kernels::Hold::motor, 4}});
CLATTER_FIELDS(kernels::JointSeat, "JointSeat", key("bodies", &T::bodies), key("anchors", &T::anchors),
               key("frames", &T::frames), key("length", &T::length));
CLATTER_COLUMNS(kernels::JointRecord, "JointRecord", key("status", &T::status), key("edited", &T::edited),
                key("follows_path", &T::follows_path), key("holds", &T::holds), key("target", &T::target),
                key("position", &T::position), key("rate", &T::rate), key("effort", &T::effort),
                key("torque_given", &T::torque_given), key("inertia", &T::inertia), key("broken_at", &T::broken_at),
                key("time", &T::time), key("impulse", &T::impulse), key("angular_impulse", &T::angular_impulse),
                key("motor_impulse", &T::motor_impulse), key("force", &T::force), key("torque", &T::torque),
                key("required_substeps", &T::required_substeps), key("stiffness", &T::stiffness),
                key("stretch", &T::stretch), key("bend", &T::bend), key("rest_stretch", &T::rest_stretch),
                key("rest_bend", &T::rest_bend));
CLATTER_COLUMNS(kernels::GrainGroup, "GrainGroup", key("first", &T::first), key("count", &T::count),
                key("body", &T::body), key("gone", &T::gone), key("material", &T::material), key("mixes", &T::mixes),
                key("rate", &T::rate), key("linear_damping", &T::linear_damping),
                key("angular_damping", &T::angular_damping), key("applied", &T::applied),
                key("first_site", &T::first_site), key("spacing", &T::spacing), key("elastic_rate", &T::elastic_rate),
                key("yield_strain", &T::yield_strain), key("resistance", &T::resistance),
                later("after_lead", &T::after_lead, Blank()));
CLATTER_COLUMNS(kernels::Grain, "Grain", key("position", &T::position), key("velocity", &T::velocity),
                key("angular_velocity", &T::angular_velocity), key("radius", &T::radius), key("mass", &T::mass),
                key("group", &T::group), key("touching", &T::touching), later("gone", &T::gone, Blank()),
                later("serial", &T::serial, Blank()));
CLATTER_COLUMNS(kernels::SoftSite, "SoftSite", key("rest", &T::rest), key("clusters", &T::clusters));
CLATTER_COLUMNS(kernels::SoftCluster, "SoftCluster", key("members", &T::members), key("orientation", &T::orientation),
                key("rest", &T::rest), key("strain", &T::strain));

// The records of the solver's part.

template <>
inline constexpr auto codes_for<kernels::ProbeKind> =
    by_enumerator<kernels::ProbeKind, std::int32_t>({{kernels::ProbeKind::point, 0},
                                                     {kernels::ProbeKind::face, 1},
                                                     {kernels::ProbeKind::ball, 2},
                                                     {kernels::ProbeKind::slider, 3},
                                                     {kernels::ProbeKind::arc, 4},
                                                     {kernels::ProbeKind::shaft, 5}});

CLATTER_FIELDS(kernels::SubstepControl, "Ladder", key("substeps", &T::substeps), key("calm_frames", &T::calm_frames),
               key("calm_need", &T::calm_required), key("pressed", &T::required_for_depth),
               key("leeway", &T::allowed_slops), key("exceeded", &T::exceeded), later("resting", &T::resting, 0));
CLATTER_FIELDS(kernels::PatchPoint, "PatchPoint", key("on_first", &T::on_first), key("on_second", &T::on_second),
               key("depth", &T::depth), key("rest_offset", &T::rest_offset));
CLATTER_FIELDS(kernels::GrainSprings, "GrainSprings", key("rest_offset", &T::rest_offset), key("stretch", &T::stretch),
               key("roll", &T::roll));
CLATTER_COLUMNS(kernels::Body, "Body", key("position", &T::position), key("orientation", &T::orientation),
                key("velocity", &T::velocity), key("spin", &T::angular_momentum), key("acceleration", &T::acceleration),
                key("spin_rate", &T::angular_momentum_rate), key("impulse", &T::impulse),
                key("lag", &T::velocity_time_offset), key("load", &T::load), key("strain", &T::strain),
                key("need", &T::required_substeps), key("group", &T::group), key("mode", &T::mode),
                key("island", &T::island), key("quiet_frames", &T::quiet_frames), key("woken", &T::woken),
                later("quiet_shift", &T::quiet_shift, Blank()), later("quiet_turn", &T::quiet_turn, Blank()),
                later("burden", &T::burden, Blank()), later("depth_need", &T::required_for_depth, Blank()),
                later("tumbled", &T::tumbled, 1), later("unused", &T::unused, Blank()),
                later("angular_impulse", &T::angular_impulse, Blank()), later("edited", &T::edited, Blank()));
CLATTER_COLUMNS(kernels::Bounds, "Bounds", key("low", &T::low), key("high", &T::high));
CLATTER_COLUMNS(kernels::Pair, "Pair", key("key", &T::key), key("first", &T::first), key("second", &T::second),
                key("slop", &T::slop), key("active", &T::active), key("built_position", &T::built_position),
                key("built_orientation", &T::built_orientation), key("built_margin", &T::built_margin),
                key("clearance", &T::clearance), key("refreshed", &T::refreshed), key("patch_count", &T::patch_count),
                key("first_patch", &T::first_patch), key("room", &T::room), key("unused", &T::unused));
CLATTER_COLUMNS(kernels::Patch, "Patch", key("first", &T::first), key("second", &T::second), key("active", &T::active),
                former("carried"), key("askew", &T::misaligned), key("weight", &T::weight),
                key("friction", &T::friction), key("restitution", &T::restitution),
                key("rolling_friction", &T::rolling_friction), key("slop", &T::slop), key("count", &T::count),
                key("flipped", &T::flipped), key("feature", &T::feature), key("curved", &T::curved),
                key("normal", &T::normal), key("edge", &T::edge), key("bend", &T::bend), key("lift", &T::lift),
                key("radius", &T::radius), key("points", &T::points), key("stiffness", &T::stiffness),
                key("stretch", &T::stretch), key("twist", &T::twist), key("roll", &T::roll),
                later("ground_force", &T::ground_force, Blank()), later("ground_torque", &T::ground_torque, Blank()));
CLATTER_COLUMNS(kernels::ParticleList, "ParticleList", key("count", &T::count), key("fixed_count", &T::fixed_count),
                key("first_tile", &T::first_tile), key("active", &T::active), key("askew", &T::misaligned),
                key("flat", &T::flat), key("origin", &T::origin), key("squares", &T::squares),
                key("products", &T::products), key("reach", &T::reach), key("points", &T::points),
                key("area", &T::area), key("normal", &T::normal), key("flush_axis", &T::flush_axis),
                key("stiffness", &T::stiffness), key("claimed", &T::claimed), key("depth", &T::depth),
                key("compression", &T::compression), key("load", &T::load), key("loaded", &T::loaded),
                later("base", &T::base, Blank()), later("roll", &T::roll, Blank()),
                later("turned", &T::turned, Blank()), later("rolling_rate", &T::rolling_rate, Blank()),
                later("agreement", &T::agreement, Blank()), later("odometer", &T::odometer, Blank()),
                later("place", &T::place, Blank()), later("orientation", &T::orientation, Blank()),
                later("buried", &T::buried, Blank()), later("ground_force", &T::ground_force, Blank()),
                later("ground_torque", &T::ground_torque, Blank()));
CLATTER_COLUMNS(kernels::ListedParticle, "ListedParticle", key("centre", &T::centre), key("radius", &T::radius),
                key("area", &T::area), key("claim", &T::claim), key("depth", &T::depth),
                key("rest_offset", &T::rest_offset), key("normal", &T::normal), key("stretch", &T::stretch),
                key("span", &T::span), key("slide", &T::slide), key("id", &T::id), former("kind"), former("home"),
                former("tip"), former("core"), former("seen"), former("seen_depth"), former("slack"), former("swung"),
                former("rubbed"));
CLATTER_COLUMNS(kernels::ProbeEntry, "ProbeEntry", key("id", &T::id), key("timer", &T::timer),
                key("centre", &T::centre), key("radius", &T::radius));
CLATTER_COLUMNS(kernels::ListedProbe, "ListedProbe", key("centre", &T::centre), key("radius", &T::radius),
                key("seen", &T::seen), key("seen_depth", &T::seen_depth), key("slack", &T::slack),
                key("swung", &T::swung), key("length", &T::length), key("area", &T::area), key("normal", &T::normal),
                key("core", &T::core), key("tip", &T::tip), key("curve", &T::curve),
                key("field_mobility", &T::field_mobility), key("own_mobility", &T::own_mobility),
                key("stretch", &T::stretch), key("depth", &T::depth), key("rubbed", &T::rubbed),
                key("rest_offset", &T::rest_offset), key("home", &T::home), key("slide", &T::slide),
                key("span", &T::span), key("kind", &T::kind));
CLATTER_COLUMNS(kernels::Track, "Track", key("body", &T::body), key("first", &T::first), key("count", &T::count),
                key("loop", &T::loop), key("smooth", &T::smooth), key("top_speed", &T::top_speed),
                key("centre", &T::centre), key("axes", &T::axes));
CLATTER_COLUMNS(kernels::Waypoint, "Waypoint", key("time", &T::time), key("position", &T::position),
                key("orientation", &T::orientation));
CLATTER_COLUMNS(kernels::GrainLists, "GrainLists", key("first_touch", &T::first_neighbour),
                key("touches", &T::neighbours), key("first_wall", &T::first_body_contact),
                key("walls", &T::body_contacts), key("covered", &T::covered), later("known", &T::known, Blank()));
CLATTER_COLUMNS(kernels::GrainPair, "Touch", key("other", &T::other), key("springs", &T::springs));
CLATTER_COLUMNS(kernels::GrainBodyContact, "Wall", key("body", &T::body), key("gap", &T::gap),
                key("normal", &T::normal), key("arm", &T::arm), key("springs", &T::springs));

}  // namespace clatter::base
