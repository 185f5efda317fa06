"""Long work that shows its progress, and that Esc cancels."""

import time
from collections.abc import Callable, Generator
from typing import ClassVar

from bpy import props
from bpy.types import Context, Event

from ..errors import CanceledError, ColorwayError
from ..parallel import wait_for_background
from .base import Action, Status, field, hidden

_TURN = 0.1  # Seconds of work before the window gets a turn.


class InSteps(Action):
    doing: ClassVar[str]  # For the status bar, such as "Baking".

    def begin(
        self, context: Context, steps: Generator[float, None, None], finish: Callable[[], str]
    ) -> Status:
        """`steps` yields the share that is done, and undoes its work when it is closed."""
        self._steps, self._finish, self._is_canceled = steps, finish, False
        manager = context.window_manager
        self._timer = manager.event_timer_add(0.01, window=context.window)
        manager.progress_begin(0, 1)
        manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def is_waiting(self) -> bool:
        """Whether a step goes on beside the window. The next one, and canceling, wait for it."""
        return False

    def modal(self, context: Context, event: Event) -> Status:
        # No other event gets through: an edit or an undo would pull the scene from under the work.
        self._is_canceled |= event.type == "ESC"
        if self.is_waiting():  # That work needs the timer's events, to notice that it is done.
            return {"PASS_THROUGH"} if event.type == "TIMER" else {"RUNNING_MODAL"}
        if not (self._is_canceled or event.type == "TIMER"):
            return {"RUNNING_MODAL"}
        result: Status = {"CANCELLED"}
        try:
            result = self._work(context)
            return result
        finally:
            if result != {"RUNNING_MODAL"}:
                self.cancel(context)

    def _work(self, context: Context) -> Status:
        end = time.monotonic() + _TURN
        try:
            for share in () if self._is_canceled else self._steps:
                if time.monotonic() > end or self.is_waiting():
                    wait_for_background()  # Other add-ons' operators may run next.
                    context.window_manager.progress_update(share)
                    _show_status(context, f"{self.doing}: {share:.0%}. Esc cancels")
                    return {"RUNNING_MODAL"}
        except CanceledError:
            self._is_canceled = True
        except ColorwayError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if self._is_canceled:
            self.report({"INFO"}, f"{self.doing} canceled; nothing was changed")
            return {"CANCELLED"}
        return self.attempt(context, self._finish)

    def cancel(self, context: Context) -> None:
        self._steps.close()
        context.window_manager.event_timer_remove(self._timer)
        context.window_manager.progress_end()
        _show_status(context, None)


class InStepsFromBrowser(InSteps):
    # Set by the file browser's opening. A script's call runs to its end instead.
    in_window: bool = field(hidden(props.BoolProperty))


def _show_status(context: Context, text: str | None) -> None:
    if context.workspace:
        context.workspace.status_text_set(text)
