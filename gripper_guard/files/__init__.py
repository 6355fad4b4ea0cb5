"""Everything that is read from a file or written to one. Other units than SI end here.

Reading goes one way: `text` decodes bytes; `yaml_reader`, `json_reader`, `csv_reader` and `bags`
give `Node`s, which know their place; and `profiles`, `trajectories`, `vetoes`, `urdf` and
`joint_limits` make the library's objects of them. All writing goes through `atomic`.
"""
