"""The mathematics of rotated boxes, parts and anchors, on NumPy arrays alone.

A box is ``(cx, cy, w, h, angle)``: ``w`` is the long side, and the angle is in radians,
clockwise on screen, within ``[-pi/2, pi/2)`` (mmrotate's ``le90``). Coordinates are continuous
pixels with y down: pixel ``(row, column)`` has its centre at ``(column + 0.5, row + 0.5)``.
In a box's own frame, ``along`` follows its long side and ``across`` its short side.

Shapes: N and M count boxes, P points, C classes; H and W are a map's height and width.
"""
