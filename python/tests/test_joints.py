import pickle
import subprocess

import numpy as np
import pytest

import clatter
from clatter.columns import Joint


def arm_scene(motor: str) -> clatter.Scene:
    robot = clatter.load_robot(clatter.RobotDef(file="arm.urdf", motor=motor))
    return clatter.Scene(world=clatter.WorldDef(step_rate=1000), robots=[robot])


def test_a_controller_at_a_kilohertz_can_hold_the_arm_with_the_torques_that_its_motors_report():
    held = clatter.World(arm_scene("position"))
    names = held.joint_names()[:7]
    held.step(2)
    torques = held.joint_states(names).effort
    assert torques[1] == pytest.approx(9.81 * (0.06 + 0.12 + 0.05016 + 0.03664 + 0.0588 + 0.0265), rel=1e-4)
    world = clatter.World(arm_scene("torque"))
    world.set_joint_targets(names, torques)
    world.step(200)
    assert world.time == 0.2
    assert abs(world.joint_states().position).max() < 1e-4


def test_a_batch_takes_arrays_and_gives_what_one_world_does():
    scene = pickle.loads(pickle.dumps(arm_scene("position")))
    batch, world = clatter.Batch([scene] * 3), clatter.World(scene)
    names = ["arm/elbow", "arm/grip"]
    batch.set_joint_states(names, [[0.5], [0.01]])
    batch.set_joint_targets(names, [[0, 0], [0.1, 0.02], [0.6, 0.02]])
    world.set_joint_states(names, [0.5, 0.01])
    world.set_joint_targets(names, [0.6, 0.02])
    batch.step(500)
    world.step(500)
    assert batch[2].hash() == pickle.loads(pickle.dumps(world)).hash()
    assert batch.joint_rows(names)[1, :, Joint.position] == pytest.approx([0.1, 0.02], abs=1e-5)
    assert batch.joint_rows("arm/grip_right")[2, Joint.force] == pytest.approx(
        world.joint_states("arm/grip_right").force[0]
    )
    with pytest.raises(clatter.InputError, match="not finite"):
        world.set_joint_targets(names, np.nan)
    with pytest.raises(clatter.InputError, match="named twice"):
        world.set_joint_targets(names * 2, 0)


def test_a_joint_is_added_and_breaks_with_an_event():
    world = clatter.World()
    world.add(clatter.BodyDef(name="a", shape=clatter.Sphere(0.1), mass=1))
    name = world.add(clatter.JointDef(kind="distance", bodies=["a"], anchor=(0, 1, 0), break_force=9))
    world.step()
    assert [one.joint for one in world.breaks()] == [name]
    assert world.joint_states(name).broken.all()
    assert world.joint_states().position.shape == (0,)


def test_the_command_writes_the_joints(tmp_path):
    subprocess.run(["clatter", "run", "jenga-arm", "--seconds", "0.7", "--joints", tmp_path / "j.csv"], check=True)
    rows = np.genfromtxt(tmp_path / "j.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    waist = rows[rows["joint"] == "arm/waist"]
    assert len(waist) == 43
    assert waist["fy"][20] == pytest.approx(2.17 * 9.81, rel=0.01)
