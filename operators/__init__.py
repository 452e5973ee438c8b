"""A click becomes one call: undo, progress and messages."""
