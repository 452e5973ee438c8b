"""What operators share. Long work blocks in a script, and runs modally from a button."""

import time
from typing import Any

from ..model.errors import TOLD, explain
from ..model.progress import Work, finish

_SLICE = 0.15  # s of work between redraws, at the least
_NAVIGATION = {"MIDDLEMOUSE", "WHEELUPMOUSE", "WHEELDOWNMOUSE", "TRACKPADPAN", "TRACKPADZOOM"}

# What the panel shows while an operator works: its stage and how much of that is done.
progress: list[tuple[str, float]] = []


def in_object_mode(operator: Any, context: Any) -> bool:
    """For a poll. Blender shows the reason in the tooltip, and to a script."""
    if context.mode != "OBJECT":
        operator.poll_message_set("Switch to Object Mode first")
    return bool(context.mode == "OBJECT")


class Quick:
    bl_options = {"UNDO"}
    report: Any

    def act(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[str]:
        try:
            self.act(context)
        except TOLD as error:
            self.report({"ERROR"}, explain(error))
            return {"CANCELLED"}
        return {"FINISHED"}


class Adding(Quick):
    """Adds an object and makes it the active one, which would strand a mesh in Edit Mode."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        return in_object_mode(cls, context)


class Working:
    """Mixed into an operator that defines `work`, which returns a message for the user."""

    bl_options = {"UNDO"}
    report: Any

    def work(self, context: Any) -> Work[str]:
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Any) -> bool:
        return in_object_mode(cls, context) and not progress

    def execute(self, context: Any) -> set[str]:
        try:
            self.report({"INFO"}, finish(self.work(context)))
        except TOLD as error:
            self.report({"ERROR"}, explain(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def invoke(self, context: Any, _event: Any) -> set[str]:
        return self.start(context)

    def start(self, context: Any) -> set[str]:
        import bpy

        if bpy.app.background:
            return self.execute(context)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self._work, self._paused = self.work(bpy.context), time.monotonic()
        self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
        context.window_manager.modal_handler_add(self)
        progress[:] = [("Starting", 0.0)]
        return {"RUNNING_MODAL"}

    def modal(self, context: Any, event: Any) -> set[str]:
        if event.type == "ESC":
            self.cancel(context)
            self.report({"WARNING"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":  # other input could edit the data in use
            return {"PASS_THROUGH" if event.type in _NAVIGATION else "RUNNING_MODAL"}
        # A heavy scene redraws slowly, so work for longer between its redraws.
        now = time.monotonic()
        until = now + min(max(_SLICE, 3 * (now - self._paused)), 2.0)
        try:
            while time.monotonic() < until:
                progress[:] = [next(self._work)]
        except StopIteration as end:
            self.cancel(context)
            self.report({"INFO"}, end.value)
            return {"FINISHED"}
        except Exception as error:
            self.cancel(context)
            if not isinstance(error, TOLD):
                raise
            self.report({"ERROR"}, explain(error))
            return {"CANCELLED"}
        stage, done = progress[0]
        _show(context, f"{stage}: {done:.0%}. Esc cancels.")
        self._paused = time.monotonic()
        return {"RUNNING_MODAL"}

    def cancel(self, context: Any) -> None:
        if not hasattr(self, "_timer"):  # Blender also calls this when a dialog is dismissed
            return
        progress.clear()
        context.window_manager.event_timer_remove(self._timer)
        self._work.close()
        _show(context, None)


def _show(context: Any, text: str | None) -> None:
    if context.workspace and context.screen:
        context.workspace.status_text_set(text)
        for area in context.screen.areas:
            area.tag_redraw()
