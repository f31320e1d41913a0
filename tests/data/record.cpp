// What made the recordings that have a CSV beside them: `record NAME STEPS` plays NAME.toml, and writes NAME.replay and
// NAME.csv. It is linked by hand with clatter_game and clatter_engine.
#include <fstream>

#include "viewer/game.hpp"

int main(int /*count*/, char** arguments) {
  using namespace clatter;
  const std::string name = arguments[1];
  const int steps = std::stoi(arguments[2]);
  const viewer::Camera camera{.target = {0, 0.0225, 0}, .distance = 0.5, .yaw = 0, .pitch = 0, .size = {800, 600}};
  viewer::Game game(name, load_scene(name + ".toml"), {Backend::cpu, 1});
  std::ofstream table(name + ".csv");
  table.precision(17);
  table << "time,body,x,y,z,qw,qx,qy,qz,vx,vy,vz,wx,wy,wz\n";
  game.enforce_rules(false);
  game.press(camera, {400, 300}, viewer::Drag::pull);
  game.release();
  for (int step = 0; step <= steps; ++step) {
    if (step == 10) game.push({0, 0, 1}, false);
    if (step == 30) game.push(Vec3(0), false);
    if (step == 40) game.throw_ball(camera, {400, 300});
    if (step == 70) game.launch({{}, {0, 0, 1}});
    const World& world = game.table().world();
    for (const BodyState& body : step % 20 == 0 ? world.states() : std::vector<BodyState>()) {
      const Quat& q = body.orientation;
      table << world.time() << ',' << world.name(body.id);
      for (int i = 0; i < 3; ++i) table << ',' << body.position[i];
      table << ',' << q.w << ',' << q.x << ',' << q.y << ',' << q.z;
      for (int i = 0; i < 3; ++i) table << ',' << body.velocity[i];
      for (int i = 0; i < 3; ++i) table << ',' << body.angular_velocity[i];
      table << '\n';
    }
    if (step < steps) game.step();
  }
  game.save_recording(name + ".replay");
}
