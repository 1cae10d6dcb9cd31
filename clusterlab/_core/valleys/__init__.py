"""The parts of the valley test: its looks at a border, and the joining of clusters that no valley parts."""
