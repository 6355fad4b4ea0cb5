"""What the launch files share. Only `actions` and `demo` need the `launch` packages."""
