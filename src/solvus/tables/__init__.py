"""Studies of a table: its rows are the units."""
