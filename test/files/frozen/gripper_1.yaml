format: 1
gripper:
  tool_link: tool0
  grasp_frame: {xyz_mm: [0, 0, 150], rpy_deg: [0, 0, 0]}   # in tool_link, URDF convention
  jaws: symmetric                                          # or one_fixed
  mechanism: {type: lever, lever_mm: 30}                   # lever | thumb | hoecken | force
  finger: {type: linear, stiffness_N_per_mm: 0.35}         # linear | csvs | table
  servo: {stall_torque_Nm: 0.176, duty: 0.7, step_deg: 1}  # or {model: sg90}
  pad: {material: silicone, radius_mm: 9}                  # of the contact patch; material is optional
  safety_factor: 2                                         # the default
