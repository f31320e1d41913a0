// A published seven-joint arm in Clatter and in MuJoCo, from the same URDF file.
#include <mujoco/mujoco.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "bench/timing.hpp"
#include "bench/work.hpp"

namespace clatter::bench {
namespace {

constexpr int arm_joints = 7;
constexpr int control_rate = 1000;
using Angles = std::array<double, arm_joints>;

/// Torques that throw the arm about, and change in every step.
Angles torques_at(double time) {
  constexpr Angles sizes{8, 20, 4, 6, 1, 1, 0.5};
  Angles torques{};
  for (int k = 0; k < arm_joints; ++k) torques.at(k) = sizes.at(k) * std::cos((5 + k) * time);
  return torques;
}

struct ArmTask {
  const char* name;
  Angles start;
  bool driven;
  bool limited;
};

class OurArm {
 public:
  OurArm(const Robot& robot, const ArmTask& task, int rate)
      : driven_(task.driven), world_(scene_for(robot, rate), {Backend::cpu, 1}), names_(world_.joint_names()) {}

  void step() {
    if (driven_) world_.set_joint_targets(names_, torques_at(world_.time()));
    world_.step();
  }

  [[nodiscard]] Angles angles() const {
    Angles all{};
    std::ranges::transform(world_.joint_states(names_), all.begin(), &JointState::position);
    return all;
  }

 private:
  static Scene scene_for(const Robot& robot, int rate) {
    Scene scene;
    scene.world = {.gravity = {0, 0, -9.81}, .sleep = false, .step_rate = rate};
    scene.robots = {robot};
    return scene;
  }

  bool driven_;
  World world_;
  std::vector<std::string> names_;
};

/// The reference has RK4, short steps, and limits that are as good as rigid.
enum class ArmSetting : int { euler, rk4, reference };

/// Its links do not collide with each other, as Clatter's do not.
class MujocoArm {
 public:
  MujocoArm(const std::string& file, const ArmTask& task, ArmSetting setting)
      : driven_(task.driven), parts_(setting == ArmSetting::reference ? 100 : 1) {
    const bool reference = setting == ArmSetting::reference;
    std::array<char, 1000> error{};
    model_.reset(mj_loadXML(file.c_str(), nullptr, error.data(), error.size()));
    if (!model_) throw Error(error.data());
    model_->opt.timestep = 1.0 / (control_rate * parts_);
    model_->opt.disableflags = mjDSBL_CONTACT;
    if (!task.limited) std::fill_n(model_->jnt_limited, arm_joints, 0);
    if (setting != ArmSetting::euler) model_->opt.integrator = mjINT_RK4;
    for (std::ptrdiff_t k = 0; reference && k < arm_joints; ++k) {
      std::ranges::copy(std::array{2 * model_->opt.timestep, 3.0}, &model_->jnt_solref[mjNREF * k]);
      std::fill_n(&model_->jnt_solimp[mjNIMP * k], 2, mjMAXIMP);
    }
    data_.reset(mj_makeData(model_.get()));
    std::ranges::copy(task.start, data_->qpos);
  }

  void step() {
    if (driven_) std::ranges::copy(torques_at(data_->time), data_->qfrc_applied);
    for (int k = 0; k < parts_; ++k) mj_step(model_.get(), data_.get());
  }

  [[nodiscard]] Angles angles() const {
    Angles all{};
    std::copy_n(data_->qpos, arm_joints, all.begin());
    return all;
  }

 private:
  bool driven_;
  int parts_;
  std::unique_ptr<mjModel, decltype(&mj_deleteModel)> model_{nullptr, &mj_deleteModel};
  std::unique_ptr<mjData, decltype(&mj_deleteData)> data_{nullptr, &mj_deleteData};
};

/// The most that any joint is off the reference in a second, in degrees.
template <class Arm>
double furthest_off(Arm arm, int rate, const std::string& file, const ArmTask& task) {
  MujocoArm reference(file, task, ArmSetting::reference);
  constexpr int looks = 20;
  double most = 0;
  for (int look = 0; look < looks; ++look) {
    time_steps(arm, rate / looks);
    time_steps(reference, control_rate / looks);
    for (int k = 0; k < arm_joints; ++k) most = std::max(most, std::abs(arm.angles().at(k) - reference.angles().at(k)));
  }
  return most * 180 / std::numbers::pi;
}

Robot robot_for(const std::string& file, const ArmTask& task) {
  Robot robot = load_robot({.file = file,
                            .up = Up::y,
                            .motor = task.driven ? MotorMode::torque : MotorMode::off,
                            .positions = {task.start.begin(), task.start.end()}});
  for (JointDef& joint : robot.joints) joint.limits.resize(task.limited ? joint.limits.size() : 0);
  return robot;
}

}  // namespace

void compare_arms() {
  const char* const given = std::getenv("CLATTER_ARM");  // NOLINT(concurrency-mt-unsafe): there is one thread
  if (given == nullptr)
    throw InputError("set CLATTER_ARM to the URDF file of a seven-joint arm, as scripts/bench does");
  const std::string file = given;
  print("The arm for one second, on one thread", "time, and the most off MuJoCo at 100 kHz");
  constexpr Angles bent{0.3, 0.3, -0.2, -0.6, 0.4, 0.5, 0};
  constexpr Angles upright{0.1, -0.1, 0.2, -0.3, 0, 0.3, 0};
  for (const ArmTask& task :
       {ArmTask{"limp", bent, false, true}, ArmTask{"driven", upright, true, true},
        ArmTask{"limp, no limits", bent, false, false}, ArmTask{"driven, no limits", upright, true, false}}) {
    const Robot robot = robot_for(file, task);
    const std::vector<int> rates = task.driven ? std::vector{control_rate} : std::vector{control_rate, 60};
    std::map<int, std::vector<double>> ours;
    std::map<ArmSetting, std::vector<double>> theirs;
    for (int repeat = 0; repeat < 51; ++repeat) {
      for (const ArmSetting setting : {ArmSetting::euler, ArmSetting::rk4}) {
        MujocoArm arm(file, task, setting);
        theirs[setting].push_back(time_steps(arm, control_rate));
      }
      for (const int rate : rates) {
        OurArm arm(robot, task, rate);
        ours[rate].push_back(time_steps(arm, rate));
      }
    }
    const auto row = [&](const std::string& engine, const std::vector<double>& seconds, double degrees) {
      print(fmt::format("{}: {}", task.name, engine),
            fmt::format("{:.2f} ms ({:.2f} x), {:.3f} degrees", median(seconds) * 1e3,
                        median(seconds) / median(theirs[ArmSetting::euler]), degrees));
    };
    for (const auto& [setting, seconds] : theirs)
      row(setting == ArmSetting::euler ? "MuJoCo, Euler" : "MuJoCo, RK4", seconds,
          furthest_off(MujocoArm(file, task, setting), control_rate, file, task));
    for (const auto& [rate, seconds] : ours)
      row(fmt::format("Clatter, {} Hz", rate), seconds, furthest_off(OurArm(robot, task, rate), rate, file, task));
  }
}

}  // namespace clatter::bench
