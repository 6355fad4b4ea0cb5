"""Measuring a gripper and its objects with kitchen tools.

    a guide, or a CSV -> readings -> a fit -> a result -> the profile's text

Readings and results stay in the units of the user's files, as both are read by people.
"""
