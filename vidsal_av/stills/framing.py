"""Frames a single picture."""

from dataclasses import replace

from vidsal_av.core.frame import SETTING, Observation
from vidsal_av.core.setting import Setting
from vidsal_av.reframe.doubts import FACE_CUT, TEXT_CUT, reasons_for_doubt
from vidsal_av.reframe.framing import Framing
from vidsal_av.reframe.planner import Planner
from vidsal_av.reframe.samples import SAMPLE_SECONDS, sample_of
from vidsal_av.reframe.view import View


def still_view(seen: Observation, framing: Framing) -> View:
    """One window; or, for a slide or where that would slice a face or a title, a layout that holds them."""
    shows_screen = framing.ratio and seen.get(SETTING, Setting()).screen
    view = _view(seen, replace(framing, fit="auto") if shows_screen else framing)
    for fit in ("auto", "pad"):
        view = _view(seen, replace(framing, fit=fit)) if _slices(seen, view) else view
    return view


def needs_padding(seen: Observation, framing: Framing) -> bool:
    has_any = seen.text_lines or any(subject.face for subject in seen.subjects)
    return bool(framing.ratio and has_any) and _slices(seen, _view(seen, framing))


def _view(seen: Observation, framing: Framing) -> View:
    planner = Planner(framing)
    planner.push(replace(seen, starts_shot=True))
    planner.flush()
    return planner.view(seen.time)


def _slices(seen: Observation, view: View) -> bool:
    windows = [window.box(view.picture) for window, _ in view.panes]
    return bool({FACE_CUT, TEXT_CUT} & set(reasons_for_doubt(sample_of(seen, SAMPLE_SECONDS, (), ()), windows, ())))
