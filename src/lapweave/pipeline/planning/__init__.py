"""From a config to a plan: every job's recipe, inputs, resources and hashed output name."""
