"""The last result: its verdict, colours and legend, and an element's joints."""

import json
from typing import Any

import bpy

from ..model.errors import listing
from ..model.fracture import FRACTURES
from ..model.joints import MODES
from ..model.outcome import shot_outcome
from ..model.quantities import look_figures
from ..scene.keys import INSPECTED, LEGEND, RESULT, STRESSED, VERDICT
from .widgets import InSidebar, field, fields, paragraph, rows

_FIGURES = {
    "verdict": ("Verdict", "{}"),
    "simulated_s": ("After", "{:.2f} s"),
    "fallen_mass_fraction": ("Fallen mass", "{:.1%}"),
    "slid_m": ("Slid, still upright", "{:.2f} m"),
    "peak_displacement_m": ("Peak displacement", "{:.3g} m"),
    "joints_broken": ("Joints broken", "{:,}"),
    "elements_crushed": ("Pieces crushed", "{:,}"),
    "max_utilisation": ("Utilisation", "{:.2f}"),
    "support_reaction_n": ("Reaction", "{:,.0f} N"),
    "tilt_limit_degrees": ("Fails at a tilt", "{:.2f}°"),
}
_MOST_JOINTS = 12


class TUMBLEDOWN_PT_result(InSidebar, bpy.types.Panel):
    bl_label = "Result"
    bl_parent_id = "TUMBLEDOWN_PT_main"

    def draw(self, context: Any) -> None:
        layout, scene, results = self.layout, context.scene, context.scene.tumbledown.results
        if VERDICT in scene:
            summary = json.loads(scene[VERDICT])
            if _is_shot(scene, summary):
                text = f"After {summary['simulated_s']:.1f} s, {shot_outcome(summary)}."
                paragraph(layout.box(), context, text)
            else:
                _draw_verdict(layout.box(), context, summary)
        if RESULT not in scene:
            field(layout, results, "folder")
        if not results.folder:
            return
        fields(layout, results, "colour", "breaks")
        if RESULT not in scene:
            layout.operator("tumbledown.show", icon="COLOR")
        column = layout.column(align=True)
        for label, name in json.loads(scene.get(LEGEND, "[]")):
            if material := bpy.data.materials.get(name):
                row = column.split(factor=0.2)
                row.prop(material, "diffuse_color", text="")
                row.label(text=label, translate=False)
        row = layout.row(align=True)
        row.operator("tumbledown.share", text="Report", icon="TEXT").kind = "html"
        row.operator("tumbledown.share", text="Video", icon="FILE_MOVIE").kind = "mp4"
        row.operator_menu_enum("tumbledown.share", "kind", text="More")
        layout.operator("tumbledown.compare", icon="LINENUMBERS_ON")
        layout.operator("tumbledown.inspect", icon="EYEDROPPER")
        if INSPECTED in scene:
            _draw_element(layout, context, json.loads(scene[INSPECTED]))


def _is_shot(scene: Any, summary: dict[str, Any]) -> bool:
    """A run of a fractured scene. Will It Stand? asks for a verdict, and gets one."""
    is_run = bool(summary.get("simulated_s")) and "joints_broken" in summary
    return is_run and scene.tumbledown.search.pattern in FRACTURES


def _draw_verdict(layout: Any, context: Any, summary: dict[str, Any]) -> None:
    known = [
        (name, form.format(summary[key]))
        for key, (name, form) in _FIGURES.items()
        if summary.get(key) is not None
    ]
    rows(layout, known)
    if summary.get("modes"):
        layout.label(text="Modes, with their mass along X, Y and Z")
        for number, mode in enumerate(summary["modes"], 1):
            shares = ", ".join(f"{share:.0%}" for share in mode["mass_share"])
            text = f"{mode['period_s']:.3g} s: {shares}"
            layout.operator("tumbledown.show_mode", text=text, icon="PLAY").number = number
    else:
        periods = enumerate(summary.get("periods_s", ()), 1)
        rows(layout, [(f"Period {k}", f"{period:.3g} s") for k, period in periods])
    if summary["reason"]:
        paragraph(layout, context, f"Because {summary['reason']}.")
    if first := summary.get("first_to_fail"):
        paragraph(layout, context, f"First to give way: {' / '.join(first['between'])}")
    for joint in summary.get("most_used", ())[:1]:
        paragraph(layout, context, f"Most used, in {joint['mode']}: {' / '.join(joint['between'])}")
    for piece in summary.get("most_used_inside", ())[:1]:
        paragraph(layout, context, "Most used inside, at {utilisation:.2f}: {name}".format(**piece))
    if loose := summary.get("loose_parts"):
        paragraph(layout, context, f"Loose, and left out: {listing(loose)}", "ERROR")


def _draw_element(layout: Any, context: Any, element: dict[str, Any]) -> None:
    layout.label(text=element["name"], icon="MESH_CUBE", translate=False)
    force = element["vertical_force_n"]
    lifted = "Bullet has none" if force is None else f"{force / 1e3:,.1f} kN"
    rows(
        layout,
        [
            ("Material", element["material"]),
            ("Mass", f"{element['mass_kg']:,.1f} kg"),
            ("Vertical force", lifted),
        ],
    )
    for joint in element["joints"][:_MOST_JOINTS]:
        box, lines = layout.box(), []
        used = "" if joint["utilisation"] is None else f", used to {joint['utilisation']:.2f}"
        paragraph(box, context, f"{joint['other']}: {joint['state']}{used}", "LINKED")
        for k, (mode, capacity) in enumerate(zip(MODES, joint["capacity"], strict=True)):
            carried = f"{joint['carried'][k] / 1e3:z,.1f} " if joint["carried"] else ""
            lines.append(
                (f"{mode} ({'kN·m' if k > 2 else 'kN'})", f"{carried}of {capacity / 1e3:,.1f}")
            )
        rows(box, lines)
    if (more := len(element["joints"]) - _MOST_JOINTS) > 0:
        paragraph(layout, context, f"{more} more joints are in the tables (More).")


class TUMBLEDOWN_PT_stress(InSidebar, bpy.types.Panel):
    bl_label = "Stress in One Block"
    bl_parent_id = "TUMBLEDOWN_PT_result"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: Any) -> bool:
        return bool(context.scene.tumbledown.results.folder)

    def draw(self, context: Any) -> None:
        layout, results = self.layout, context.scene.tumbledown.results
        fields(layout, results, "block", "this_frame", "threshold_mpa")
        layout.operator("tumbledown.stress", icon="VIEWZOOM")
        if STRESSED not in context.scene:
            return
        stresses, box = json.loads(context.scene[STRESSED]), layout.box()
        paragraph(
            box, context, "{name}, at {time_s:.3g} s".format(**stresses["block"]), "MESH_CUBE"
        )
        rows(box, look_figures(stresses["block"]))
        layout.label(text=f"{len(stresses['blocks']):,} blocks; compression, tension (MPa)")
        shown = stresses["blocks"][:_MOST_JOINTS]
        form = "{compression_mpa:.3g}, {tension_mpa:.3g}"
        rows(layout, [(block["name"], form.format(**block)) for block in shown])


CLASSES = (TUMBLEDOWN_PT_result, TUMBLEDOWN_PT_stress)
