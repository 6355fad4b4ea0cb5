# yaml-language-server: $schema=schemas/objects.schema.json
#
# A starter library. Each `source` says which figures come from where; all others are estimates.
# No friction here was measured against a gripper's pad: measure your own with
# `gripper-guard calibrate`. com_error_mm is an estimate of how far off-centre a careful grasp lands.
format: 1
objects:
  egg:
    mass_g: [52, 63]
    friction: {silicone: 0.6, default: 0.35}
    crush_N: 20
    width_mm: [42, 45]
    com_error_mm: 3
    gyration_mm: [16, 16, 14]
    ids: ["egg[_0-9]*"]
    source: >-
      estimate. crush_N stays under the 25.7 N that broke a hen's egg between boards in an amateur
      test (mayfieldha.com/stephen/kevlar-and-blunt-trauma/determining-the-force-requi.html)
  strawberry:
    mass_g: [12, 20]
    friction: {silicone: 0.6, default: 0.5}
    crush_N: 3
    width_mm: [25, 35]
    com_error_mm: 2
    stiffness_N_per_mm: 2
    ids: ["strawberry[_0-9]*"]
    source: estimate
  grape:
    mass_g: [4, 8]
    friction: {silicone: 0.5, default: 0.3}
    crush_N: 4
    width_mm: [17, 22]
    com_error_mm: 1.5
    stiffness_N_per_mm: 2
    ids: ["grape[_0-9]*"]
    source: estimate
  tomato:
    mass_g: [80, 130]
    friction: {silicone: 0.7, default: 0.4}
    crush_N: 12
    width_mm: [52, 65]
    com_error_mm: 4
    stiffness_N_per_mm: 4
    ids: ["tomato_[0-9]*", "tomato[0-9]*"]
    source: >-
      estimate. crush_N allows for bruising, at a quarter of the 50.3 N at which a red Cobra 26
      tomato fails ("Evaluation of engineering properties of tomato (cv. Cobra 26) fruit",
      directresearchpublisher.org/drjeit)
  apple:
    mass_g: [140, 200]
    friction: {silicone: 0.7, default: 0.35}
    crush_N: 25
    width_mm: [68, 80]
    com_error_mm: 4
    ids: ["apple[_0-9]*"]
    source: estimate
  paper_cup:
    mass_g: [8, 12]
    friction: 0.5
    crush_N: 2
    width_mm: [62, 68]
    taper_deg: -5  # upright, taken from above: it narrows toward the fingertips
    com_mm: [0, 0, 15]
    com_error_mm: 3
    stiffness_N_per_mm: 0.5
    ids: ["paper_cup*"]
    source: estimate, for an empty cup
  plastic_cup:
    mass_g: [6, 8]
    friction: 0.28
    crush_N: 3
    width_mm: [62, 68]
    taper_deg: -7
    com_mm: [0, 0, 15]
    com_error_mm: 3
    stiffness_N_per_mm: 0.5
    ids: ["plastic_cup*"]
    source: >-
      mass (about 7 g) and friction (on a tray) of an empty Solo cup from
      github.com/utiasDSL/upright, notes/object-parameters.ql; the rest estimate
  empty_bottle:
    mass_g: [15, 22]
    friction: 0.45
    crush_N: 10
    width_mm: [63, 67]
    com_error_mm: 8
    gyration_mm: [60, 60, 28]
    stiffness_N_per_mm: 2
    ids: ["empty_bottle*"]
    source: estimate, for a half-litre PET bottle
  water_bottle:
    mass_g: 827
    friction: {silicone: 0.6, default: 0.26}
    crush_N: 60
    width_mm: 70
    com_error_mm: 5
    gyration_mm: [65, 65, 25]
    ids: ["water_bottle*"]
    source: >-
      mass, width and default friction (on a tray) from github.com/utiasDSL/upright,
      notes/object-parameters.ql; the rest estimate. Sloshing is not modelled
  foam_die:
    mass_g: 22
    friction: 0.54
    crush_N: 15
    width_mm: 65
    com_error_mm: 4
    stiffness_N_per_mm: 1.5
    ids: ["foam_die*"]
    source: >-
      mass, width and friction (on a tray) from github.com/utiasDSL/upright,
      notes/object-parameters.ql; the rest estimate
  wooden_block:
    mass_g: 178
    friction: {silicone: 0.7, default: 0.37}
    crush_N: 500
    width_mm: 38
    com_error_mm: 4
    gyration_mm: [32, 39, 28]  # a solid block of 89 x 38 x 103 mm
    ids: ["wooden_block*"]
    source: >-
      mass, size and default friction (on a tray) from github.com/utiasDSL/upright,
      notes/object-parameters.ql; the rest estimate
  toy_cube:
    mass_g: [14, 20]
    friction: {silicone: 0.7, default: 0.4}
    crush_N: 200
    width_mm: 30
    com_error_mm: 2
    ids: ["toy_cube*"]
    source: estimate, for a 30 mm wooden cube
  m6_bolt:
    mass_g: [10, 13]
    friction: {silicone: 0.5, default: 0.3}
    crush_N: 5000
    width_mm: [5.8, 6]
    com_error_mm: 5
    gyration_mm: [14, 14, 3]
    ids: ["m6_bolt*"]
    source: estimate, for a steel bolt 40 mm long
  sugar_box:
    mass_g: 514
    friction: {silicone: 0.7, default: 0.4}
    crush_N: 50
    width_mm: 38
    com_error_mm: 5
    gyration_mm: [52, 57, 28]  # a solid block of 89 x 38 x 175 mm
    ids: ["*sugar_box*"]
    source: &ycb >-
      mass and size from the YCB object set (the mass as in github.com/RobotLocomotion/models,
      ycb/); the rest estimate
  cracker_box:
    mass_g: 411
    friction: {silicone: 0.7, default: 0.4}
    crush_N: 30
    width_mm: 60
    com_error_mm: 8
    gyration_mm: [63, 76, 49]  # 158 x 60 x 210 mm
    ids: ["*cracker_box*"]
    source: *ycb
  gelatin_box:
    mass_g: 97
    friction: {silicone: 0.7, default: 0.4}
    crush_N: 25
    width_mm: 28
    com_error_mm: 5
    gyration_mm: [23, 32, 26]  # 85 x 28 x 73 mm
    ids: ["*gelatin_box*"]
    source: *ycb
  soup_can:
    mass_g: 349
    friction: {silicone: 0.7, default: 0.3}
    crush_N: 150
    width_mm: 66
    com_error_mm: 4
    gyration_mm: [34, 34, 23]  # a solid cylinder, 101 mm tall
    ids: ["*soup_can*"]
    source: *ycb
  potted_meat_can:
    mass_g: 370
    friction: {silicone: 0.7, default: 0.3}
    crush_N: 100
    width_mm: 50
    com_error_mm: 4
    gyration_mm: [28, 37, 32]  # 97 x 50 x 82 mm
    ids: ["*potted_meat_can*"]
    source: *ycb
