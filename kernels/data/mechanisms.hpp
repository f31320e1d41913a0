// How joints hang together, and what the substep loop keeps of them.
//
// A mechanism is a set of bodies that joints join. It has a spanning tree, and each joint that is left over closes a
// loop. Bonds are springs, and belong to no mechanism.
#pragma once

#include "kernels/core/array.hpp"
#include "kernels/core/spatial.hpp"
#include "kernels/data/actions.hpp"
#include "kernels/data/joints.hpp"

namespace clatter::kernels {

/// Pulls, grips and servos on so many links of a mechanism are solved with its joints.
inline constexpr int most_hands = 3;
/// One for a pull, and six for a grip.
inline constexpr int hand_rows = 7;

/// Its links begin with its grounds, which are the world and then the static and kinematic bodies that it is joined to.
/// The others follow, each straight before its descendants. Link i hangs on coupling i - grounds, and the couplings
/// after those close loops.
struct Mechanism {
  int first_link, links, grounds;
  int first_coupling, couplings;
  int first_mimic, mimics;
  int first_row, tree_rows, most_loop_rows;
  long long first_entry;  // of a square matrix of that many
};

/// Links and couplings are numbered within their mechanism.
struct Link {
  int body;    // no_index for the world
  int parent;  // the world, for a tree that is joined to nothing
  int end;     // the first link after its descendants
};

struct Coupling {
  int joint;      // no_index for the six freedoms of a tree that is joined to nothing
  int links[2];   // of the joint's first body and its second
  int first_row;  // in the tree. It has room for six, which it needs once it is lost
};

/// follower's coordinate = ratio x leader's + offset
struct Mimic {
  int follower, leader;  // couplings
  double ratio, offset;
};

/// A body's share of JointTables::ends.
struct JoinedBody {
  int body, first, last;
  int has_bonds;
};

/// All but the first two hold only the joints that were whole when the frame began.
struct JointTables {
  int count;
  int mechanism_count, bond_count, joined_count;
  Array<JointModel> joints;
  Array<Knot> knots;
  Array<Mechanism> mechanisms;
  Array<Link> links;
  Array<Coupling> couplings;
  Array<Mimic> mimics;
  Array<int> bonds;          // joints
  Array<JoinedBody> joined;  // in the order of the bodies
  Array<int> ends;           // 2 x joint + side
};

// --- In the substep loop ---

/// Places are from the mechanism's origin.
struct LinkState {
  int solver_body;
  int moves;  // 0 for a ground, and for a body that has been removed
  double mass;
  dvec3 centre, next_centre;
  dquat orientation, next_orientation;
  dmat3 inertia;
  dvec3 velocity, angular_velocity;  // after the kick
  SpatialInertia articulated;
  Spatial pushed;       // the impulse from outside the tree, for the next solve
  Spatial carried;      // in a solve: the impulse that its subtree needs in order to keep its velocity
  Spatial change;       // of its twist, by the last solve
  Spatial total;        // by all those that have been kept in this substep
  glm::dvec2 tautness;  // what tension adds to its stiffness against turning and against sliding
};

/// How far a joint is from closed, in its first body's frame of it.
struct Gap {
  dvec3 linear, angular;
  double position;
  glm::dvec2 half_turn{0};  // the cosine and the sine of half a hinge's angle
};

struct CouplingState {
  dquat frame;  // the first body's
  dmat3 axes;   // of its rows. The first is that of its coordinate
  dvec3 anchor;
  Gap gap;
  double rate;      // of its coordinate
  Spatial closing;  // the change of twist, of the second against the first, that it asks for
  Spatial impulse;  // on the second, in this substep
  int first_row, rows;
};

/// The impulse on a freedom in one substep, as a function of its rate at the end. It never rises with the rate.
struct Law {
  double push, drag;  // push - drag x rate
  double friction;
  double motor_rate, motor_drag, motor_most;  // motor_drag is zero for a motor that holds its rate exactly
  double low, high;                           // rates that would take it to its limits
};

/// The piece of a law that a freedom is on. It is either held at a rate, with an impulse from `least` to `most`, or has
/// the impulse push - drag x rate, with a rate from `least` to `most`.
struct Piece {
  Hold hold;
  double rate, push, drag, least, most;
};

/// A freedom of the tree, or a row of a loop, a mimic joint or a hand.
struct JointRow {
  Spatial axis;   // a twist in the tree, and otherwise a wrench on links[1] from links[0]
  Spatial lever;  // in the tree, the articulated inertia times the axis. A mimic has a wrench on links[3] from links[2]
  int links[4];
  int has_law;  // 0 for a freedom with nothing on it
  int order;    // of a loop's row: the one that is eliminated in this place
  double inertia, inverse, need;
  double rate, impulse;
  double rate_change, impulse_change;  // by the last solve
  Law law;
  Piece piece;
};

struct Hand {
  int link;
  Action grip;  // with its point in the world's axes
  vec3 pull;
  float pull_force;
};

struct MechanismState {
  int leader;  // the solver body that stands for it in the impact pass; 0 while it sleeps
  int loop_rows, active_rows, rank;
  int hand_count;
  int jolted;  // 1 when something has taken hold in this substep
  dvec3 origin;
  double kick_time;
  double mass, reach;  // of all its links
  double taut_share;   // of the links' own squared frequencies: what the joints leave. Negative until it is needed
  Hand hands[most_hands];
};

/// A bond as the collision step began, in the world's axes.
struct BondState {
  int solver_bodies[2];
  vec3 arms[2], gap;
  quat frame, twist;  // the first body's, and the turn from that to the second's
  float lever;        // its stiffness against turning is this squared times that against stretching
  float relaxation;
  vec3 force, torques[2];  // on the second body; and on each, about its centre
};

/// What acts on a bonded body besides its bonds.
struct BondedState {
  vec3 applied, torque;
};

}  // namespace clatter::kernels
