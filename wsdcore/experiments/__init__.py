"""The researcher's loop: score, evaluate, ablate and plot."""
