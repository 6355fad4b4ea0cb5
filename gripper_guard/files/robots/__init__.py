"""What a robot's own files say: its URDF, its joint limits, and where its tool sits."""
