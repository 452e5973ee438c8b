"""The N-panel. It draws, and holds no logic."""
