"""The steps in order: load, prepare, join, statics, simulate, store."""
