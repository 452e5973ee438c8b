"""One HTML file that tells what happened in a run."""
