"""What elements can be coloured by. A .blend stores places in this list, so it only grows."""

QUANTITIES = {
    "material": "Material",
    "group": "Group",
    "support": "Support",
    "utilisation": "Utilisation (ratio)",
    "displacement": "Displacement (m)",
    "displacement-x": "Displacement along X (m)",
    "displacement-y": "Displacement along Y (m)",
    "displacement-z": "Displacement along Z (m)",
    "force": "Vertical force (kN)",
    "speed": "Speed (m/s)",
    "failure": "Time of failure (s)",
}
