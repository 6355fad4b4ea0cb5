"""Everything that is read from a file or written to one. Other units than SI end here.

`reading` and `writing` know the syntaxes. `profiles`, `robots`, `moves` and `recordings` know what
each kind of file means, and make the library's objects of it.
"""
