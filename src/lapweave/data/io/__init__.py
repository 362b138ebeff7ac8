"""Reading users' own files: tables, arrays, folders of images or meshes, and edge lists."""
