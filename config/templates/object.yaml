  my_object:  # rename it, and copy it for each thing that you pick up
    # MEASURE: weigh the lightest and the heaviest.
    mass_g: [90, 110]
    # MEASURE: gripper-guard calibrate friction
    friction: 0.3
    # MEASURE: press one against a kitchen scale until it is harmed. 100 g is about 1 N.
    crush_N: 20
    # MEASURE: the narrowest and the widest, where the pads touch.
    width_mm: [38, 42]
    # MEASURE: how far from its centre of mass your grasp may land.
    com_error_mm: 5
    ids: ["my_object*"]  # the ids that MoveIt attaches it under
    source: placeholder
