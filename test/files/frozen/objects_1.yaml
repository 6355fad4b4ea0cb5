format: 1
objects:
  egg:
    mass_g: [52, 63]
    friction: {silicone: 0.6, default: 0.35}   # or one value for every pad material
    crush_N: 20                # most force that one pad may put on it
    width_mm: [42, 45]
    # optional from here
    taper_deg: 0               # each face; positive = wider toward the fingertips
    com_mm: [0, 0, 0]          # centre of mass in the grasp frame
    com_error_mm: 0            # how far off that may be, judged in its worst direction
    gyration_mm: [14, 14, 14]  # about the centre of mass; default: a solid cube of that width
    stiffness_N_per_mm: 200    # in series with the finger; default rigid
    ids: ["egg*"]              # MoveIt object ids that mean this profile
    source: estimate           # where the figures come from
