"""Joints in the terms of Bullet: constraints, time step, friction, and signs of a break."""
