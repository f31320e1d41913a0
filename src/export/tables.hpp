// The CSV files beside the trajectory. Each has a heading, and a function that gives the rows for now.
#pragma once

#include "clatter/world.hpp"

namespace clatter::exports {

inline constexpr std::string_view grain_heading = "time,group,grain,radius,x,y,z,vx,vy,vz,wx,wy,wz\n";
std::string grain_rows(const World& world, double time);

inline constexpr std::string_view contact_heading = "time,first,second,x,y,z,nx,ny,nz,depth,fx,fy,fz,kind\n";
std::string contact_rows(const World& world, double time);
/// Those of the last step. An impact's force is its impulse spread over that step.
std::string impact_rows(const World& world, double time);

inline constexpr std::string_view joint_heading = "time,joint,position,velocity,effort,fx,fy,fz,tx,ty,tz\n";
/// Of those that are whole.
std::string joint_rows(const World& world, double time);

inline constexpr std::string_view energy_heading =
    "time,kinetic,potential,total,translational,rotational,px,py,pz,lx,ly,lz\n";
std::string energy_row(double time, const Totals& totals);

}  // namespace clatter::exports
