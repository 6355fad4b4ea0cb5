"""What rviz shows. `shapes` and `scene` are plain geometry; `display` publishes it."""
