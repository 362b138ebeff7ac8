"""Reading users' own files: tables, arrays, folders of images or meshes, and edge lists.

`formats` chooses the reader for a path. A new table format belongs in `sheets`, and a new array
format in `arrays`.
"""
