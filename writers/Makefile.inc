# Graphs and placements as text.

