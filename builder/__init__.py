"""From a structure to its joints and colliders."""
