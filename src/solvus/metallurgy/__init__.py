"""Units, compositions, process indices and physical laws, as pure functions."""
