"""A printable thumb jaw for the STS3215, in millimetres.

The origin is on the servo's axis, midway through its case. x runs along the fixed pad toward
the tips, y toward the opening, and z along the axis toward the driven horn.
"""
