"""The data that every room passes around: structures, joints, scenarios and results."""
