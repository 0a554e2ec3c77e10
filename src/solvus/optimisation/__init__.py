"""The search for recipes that meet a goal."""
