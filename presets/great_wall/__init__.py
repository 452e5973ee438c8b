"""The Ming Great Wall at Dazhuangke, after Du et al. (2022).

It runs along X, and climbs that way. The battlement stands on its front, which faces -Y.
"""
