"""What acts on a structure besides its own weight."""
