"""The layouts of the arrays that go into a batch and come out of it, as slices of their last axis."""


class State:
    """Of `state_rows`, `device_states` and `set_states`. The last needs only the first 13 columns."""

    position = slice(0, 3)
    orientation = slice(3, 7)
    """w, x, y, z."""
    velocity = slice(7, 10)
    angular_velocity = slice(10, 13)
    contact_force = slice(13, 16)
    count = 16


class Load:
    """Of `contact_forces` and `set_forces`. The last needs only the force."""

    force = slice(0, 3)
    torque = slice(3, 6)
    count = 6


class Servo:
    """Of `set_servos`."""

    velocity = slice(0, 3)
    angular_velocity = slice(3, 6)
    count = 6


class Joint:
    """Of `joint_rows` and `set_joint_states`. The last takes the first column, or the first two."""

    position = 0
    velocity = 1
    effort = 2
    force = slice(3, 6)
    torque = slice(6, 9)
    broken = 9
    count = 10
