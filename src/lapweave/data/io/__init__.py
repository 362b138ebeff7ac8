"""Reading users' own files: tables, arrays, folders of images or meshes, and edge lists.

`dispatch` chooses the reader for a path. A new table format belongs in `table_files`, and a new
array format in `arrays`.
"""
