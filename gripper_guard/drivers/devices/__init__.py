"""One driver a file, found by its name.

A file has a `Settings` dataclass, whose fields become the parameters `<file name>_<field>`, and
`create(setup)`, which returns a `Driver`.
"""
