"""Non-smooth contact dynamics: Moreau-Jean time stepping of rigid blocks, bonded or in contact."""
