"""`vidsal evaluate`."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from vidsal_av.analysis.chain import Chain
from vidsal_av.core.errors import InputError, OptionError
from vidsal_av.core.options import FileName, Options, argument, file_option, group, option
from vidsal_av.jobs.job import Analysing, Watching
from vidsal_av.media.write.staging import Staging
from vidsal_av.pipeline.threads import single_threaded_libraries

from .clips import Clip, find_clips
from .fixations import GazeScores, find_watched, frame_scores
from .metrics import FrameMeasures, Measures, Scores, measured
from .spreading import ClipWorkers


@dataclass(frozen=True)
class Evaluation:
    """`evaluate` returns this."""

    overall: Scores | GazeScores
    """These scores are for all the clips together."""
    clips: Mapping[str, Scores | GazeScores]
    """Each clip has its own scores, by its name."""

    @classmethod
    def of(cls, measures: dict[str, Measures]) -> Evaluation:
        """Sum up each clip's measures.

        :meta private:
        """
        if not measures:
            raise InputError("no mask marks a subject")
        return cls(
            Measures.mean(list(measures.values())).scores(), {name: each.scores() for name, each in measures.items()}
        )

    def summary(self) -> str:
        """Return the scores as a table."""
        width = max(len(name) for name in [*self.clips, "overall"])
        headings = ("maxF", "MAE", "S", "ROC", "flicker") if isinstance(self.overall, Scores) else ("NSS", "CC")
        lines = [" " * width + "".join(f"{name:>9}" for name in headings)]
        for name, scores in [*self.clips.items(), ("overall", self.overall)]:
            lines.append(f"{name:{width}}" + "".join(f"{value:9.3f}" for value in astuple(scores)))
        return "\n".join(lines)


def measure(
    clips: Sequence[Clip], chain_for: Callable[[Clip], Chain], spread: ClipWorkers, watching: Watching
) -> dict[str, Measures]:
    results = spread.results([partial(_measured_frames, clip, chain_for(clip)) for clip in clips], watching)
    return {clip.name: each for clip, each in zip(clips, map(Measures.of_frames, results), strict=True) if each}


def _measured_frames(clip: Clip, chain: Chain) -> Iterator[FrameMeasures]:
    """Maps are scored as `vidsal mask` writes them."""
    return (measured(frame.mask().to_ndarray(), mask) for frame, mask in clip.labelled(chain))


@dataclass(frozen=True, kw_only=True)
class EvaluateJob(Options):
    """Score a chain on labelled clips: CLIP/video.mp4 with CLIP/masks/NNNNN.png, or DAVIS's layout.

    Example: vidsal evaluate clips/ --chain classic --plot curves.png
    """

    data: FileName = argument("A folder of labelled clips.")
    plot: FileName | None = file_option(None, "Draw precision-recall and ROC curves (.png, .svg, .pdf).")
    map: Literal["subject", "attention"] = option(
        "subject", "Score the subject against masks, or attention against the fixations in CLIP/people.json."
    )
    analysing: Analysing = group(Analysing())
    spread: ClipWorkers = group(ClipWorkers())
    overwrite: bool = option(False, "Replace an existing output.")
    watching: Watching = group(Watching())

    def run(self) -> Evaluation:
        return self._of_attention() if self.map == "attention" else self._of_subject()

    @property
    def _spread(self) -> ClipWorkers:
        """Another process may not be able to import the filters of a chain that the caller made."""
        return ClipWorkers(workers=1) if isinstance(self.analysing.chain, Chain) else self.spread

    def _of_attention(self) -> Evaluation:
        if self.plot:
            raise OptionError("plot draws curves of the subject's map: leave it out for attention")
        watched, scores = find_watched(self.data), {}
        tasks = [partial(frame_scores, *clip, self.analysing.new_chain()) for clip in watched.items()]
        for video, frames in zip(watched, self._spread.results(tasks, self.watching), strict=True):
            scores[video.parent.name] = GazeScores(*np.mean(frames, axis=0).tolist())
        return Evaluation(GazeScores(*np.mean([astuple(each) for each in scores.values()], axis=0).tolist()), scores)

    def _of_subject(self) -> Evaluation:
        kind = Path(self.plot or "x.png").suffix.lower()
        if kind not in (".png", ".svg", ".pdf"):
            raise OptionError(f"cannot draw a plot as '{kind}': use .png, .svg or .pdf")
        with single_threaded_libraries(), Staging(self.overwrite) as staging:
            if self.plot:
                staging.check(Path(self.plot))
            measures = measure(find_clips(self.data), lambda _: self.analysing.new_chain(), self._spread, self.watching)
            evaluation = Evaluation.of(measures)
            if self.plot:
                staging.write(self.plot, _curves(list(measures.values()), kind[1:]))
        return evaluation


def _curves(clips: list[Measures], kind: str) -> bytes:
    from matplotlib.figure import Figure  # Slow to import, and only plots need it.

    figure = Figure((10, 4.6), layout="constrained")
    overall = Measures.mean(clips)
    data = io.BytesIO()
    left, right = figure.subplots(1, 2)
    for each in [*clips, overall]:
        precision, recall, false_positives = each.curves
        style = {"color": "C0", "linewidth": 2.5} if each is overall else {"color": "0.8", "linewidth": 0.8}
        left.plot(recall[recall > 0], precision[recall > 0], **style)
        right.plot([0, *false_positives], [0, *recall], **style)
    scores = overall.scores()
    limits = {"xlim": (0, 1), "ylim": (0, 1.01)}
    left.set(xlabel="Recall", ylabel="Precision", title=f"maxF {scores.max_f:.3f} (gray: each clip)", **limits)
    right.set(
        xlabel="False positive rate", ylabel="True positive rate", title=f"ROC area {scores.roc_area:.3f}", **limits
    )
    figure.savefig(data, format=kind)
    return data.getvalue()
