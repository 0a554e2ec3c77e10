"""The pages of the app. Each has `show(workspace)`, which draws it from the workspace alone."""
