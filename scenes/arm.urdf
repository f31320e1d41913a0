<?xml version="1.0"?>
<!-- A six-joint arm with a two-finger gripper. With all joints at zero it points along +y, 0.16 m above its foot. -->
<robot name="arm">
  <material name="steel"><color rgba="0.3 0.33 0.38 1"/></material>
  <material name="white"><color rgba="0.88 0.89 0.9 1"/></material>
  <material name="orange"><color rgba="0.95 0.45 0.12 1"/></material>

  <link name="base">
    <visual><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.06" length="0.04"/></geometry><material name="steel"/></visual>
    <collision><origin xyz="0 0 0.02"/><geometry><cylinder radius="0.06" length="0.04"/></geometry></collision>
  </link>
  <joint name="waist" type="revolute">
    <parent link="base"/><child link="column"/>
    <origin xyz="0 0 0.04"/><axis xyz="0 0 1"/>
    <limit lower="-3" upper="3" effort="20" velocity="3"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="column">
    <inertial>
      <origin xyz="0 0 0.06"/><mass value="0.8"/>
      <inertia ixx="0.00113" iyy="0.00113" izz="0.000333" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.06"/><geometry><box size="0.05 0.05 0.12"/></geometry><material name="white"/></visual>
    <collision><origin xyz="0 0 0.06"/><geometry><box size="0.05 0.05 0.12"/></geometry></collision>
  </link>
  <joint name="shoulder" type="revolute">
    <parent link="column"/><child link="upper_arm"/>
    <origin xyz="0 0 0.12"/><axis xyz="1 0 0"/>
    <limit lower="-0.5" upper="3" effort="20" velocity="3"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="upper_arm">
    <inertial>
      <origin xyz="0 0.1 0"/><mass value="0.6"/>
      <inertia ixx="0.00206" iyy="0.00013" izz="0.00206" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0.1 0"/><geometry><box size="0.036 0.2 0.036"/></geometry><material name="orange"/></visual>
    <visual><origin rpy="0 1.5707963 0"/><geometry><cylinder radius="0.032" length="0.066"/></geometry></visual>
    <collision><origin xyz="0 0.1 0"/><geometry><box size="0.036 0.2 0.036"/></geometry></collision>
  </link>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/>
    <origin xyz="0 0.2 0"/><axis xyz="1 0 0"/>
    <limit lower="-2.7" upper="2.7" effort="12" velocity="3"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="forearm">
    <inertial>
      <origin xyz="0 0.1 0"/><mass value="0.4"/>
      <inertia ixx="0.00136" iyy="5.23e-05" izz="0.00136" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0.1 0"/><geometry><box size="0.028 0.2 0.028"/></geometry><material name="white"/></visual>
    <visual><origin rpy="0 1.5707963 0"/><geometry><cylinder radius="0.026" length="0.05"/></geometry></visual>
    <collision><origin xyz="0 0.1 0"/><geometry><box size="0.028 0.2 0.028"/></geometry></collision>
  </link>
  <joint name="wrist_pitch" type="revolute">
    <parent link="forearm"/><child link="wrist"/>
    <origin xyz="0 0.2 0"/><axis xyz="1 0 0"/>
    <limit lower="-2" upper="2" effort="5" velocity="4"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="wrist">
    <inertial>
      <origin xyz="0 0.018 0"/><mass value="0.12"/>
      <inertia ixx="1.87e-05" iyy="1.15e-05" izz="1.87e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0.018 0"/><geometry><box size="0.024 0.036 0.024"/></geometry><material name="orange"/></visual>
    <visual><origin rpy="0 1.5707963 0"/><geometry><cylinder radius="0.02" length="0.038"/></geometry></visual>
    <collision><origin xyz="0 0.018 0"/><geometry><box size="0.024 0.036 0.024"/></geometry></collision>
  </link>
  <joint name="wrist_yaw" type="revolute">
    <parent link="wrist"/><child link="cuff"/>
    <origin xyz="0 0.036 0"/><axis xyz="0 0 1"/>
    <limit lower="-1.5" upper="1.5" effort="5" velocity="4"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="cuff">
    <inertial>
      <origin xyz="0 0.022 0"/><mass value="0.08"/>
      <inertia ixx="1.56e-05" iyy="5.33e-06" izz="1.56e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0.022 0"/><geometry><box size="0.02 0.044 0.02"/></geometry><material name="white"/></visual>
    <visual><origin rpy="0 0 0"/><geometry><cylinder radius="0.014" length="0.03"/></geometry></visual>
    <collision><origin xyz="0 0.022 0"/><geometry><box size="0.02 0.044 0.02"/></geometry></collision>
  </link>
  <joint name="wrist_roll" type="revolute">
    <parent link="cuff"/><child link="palm"/>
    <origin xyz="0 0.054 0"/><axis xyz="0 1 0"/>
    <limit lower="-3" upper="3" effort="3" velocity="4"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="palm">
    <inertial>
      <mass value="0.12"/>
      <inertia ixx="5.96e-06" iyy="0.000146" izz="0.000148" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><geometry><box size="0.12 0.02 0.014"/></geometry><material name="steel"/></visual>
    <collision><geometry><box size="0.12 0.02 0.014"/></geometry></collision>
  </link>
  <joint name="grip" type="prismatic">
    <parent link="palm"/><child link="left_finger"/>
    <origin xyz="-0.054 0.04 0"/><axis xyz="1 0 0"/>
    <limit lower="0" upper="0.048" effort="12" velocity="0.1"/>
  </joint>

  <link name="left_finger">
    <inertial>
      <mass value="0.025"/>
      <inertia ixx="7.71e-06" iyy="3.42e-07" izz="7.63e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><geometry><box size="0.008 0.06 0.01"/></geometry><material name="orange"/></visual>
    <collision><geometry><box size="0.008 0.06 0.01"/></geometry></collision>
  </link>
  <joint name="grip_right" type="prismatic">
    <parent link="palm"/><child link="right_finger"/>
    <origin xyz="0.054 0.04 0"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.048" effort="12" velocity="0.1"/>
    <mimic joint="grip"/>
  </joint>

  <link name="right_finger">
    <inertial>
      <mass value="0.025"/>
      <inertia ixx="7.71e-06" iyy="3.42e-07" izz="7.63e-06" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><geometry><box size="0.008 0.06 0.01"/></geometry><material name="orange"/></visual>
    <collision><geometry><box size="0.008 0.06 0.01"/></geometry></collision>
  </link>
</robot>
