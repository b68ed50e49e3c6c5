"""Random jobs, and a row-at-a-time model that says what they must do. See docs/testing.md."""
