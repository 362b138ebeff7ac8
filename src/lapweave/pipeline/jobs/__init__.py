"""What the scripts in `workflow/scripts/` call to do their work."""
