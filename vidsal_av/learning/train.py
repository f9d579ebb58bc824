"""`vidsal train`."""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import tomli_w

from vidsal_av.analysis.chain import Chain
from vidsal_av.analysis.chain_file import VERSION, Table, build_filters, locate, read_tables
from vidsal_av.analysis.filters.regions.integrator import Integrator
from vidsal_av.core.errors import OptionError
from vidsal_av.core.options import FileName, Options, argument, group, option
from vidsal_av.jobs.job import Analysing, Watching
from vidsal_av.media.write.staging import Staging
from vidsal_av.pipeline.threads import single_threaded_libraries

from .clips import Clip, find_clips
from .evaluate import Evaluation, measure
from .examples import Examples, examples_of
from .fitting import fit
from .spreading import ClipWorkers

_FOLDS = 5


@dataclass(frozen=True)
class Training:
    """`train` returns this."""

    integrator: Integrator
    """This is the fitted filter."""
    cross_validated: Evaluation | None
    """Each clip was scored by weights that were fitted without it. A single clip gives None."""

    def summary(self) -> str:
        """Return the weights and the scores as text."""
        weights = ", ".join(f"{name} {weight:g}" for name, weight in self.integrator.weights.items())
        scores = f"Cross-validated by clip:\n{self.cross_validated.summary()}" if self.cross_validated else None
        return f"Weights: {weights}\n{scores or 'One clip is too few to cross-validate.'}"


@dataclass(frozen=True, kw_only=True)
class TrainJob(Options):
    """Fit a chain's integrator to labelled clips, and write the result as a chain file.

    Example: vidsal train clips/ -o my.toml --chain classic
    """

    data: FileName = argument("A folder of labelled clips.")
    output: FileName = argument("The chain file to write.")
    online: bool = option(False, "Continue from the chain's present weights, instead of starting afresh.")
    analysing: Analysing = group(Analysing())
    spread: ClipWorkers = group(ClipWorkers())
    overwrite: bool = option(False, "Replace an existing output.")
    watching: Watching = group(Watching())

    def run(self) -> Training:
        if isinstance(self.analysing.chain, Chain):
            raise OptionError("train writes a chain file, so it starts from one: give a name or a path")
        path = locate(self.analysing.chain)
        tables, place = _with_integrator(read_tables(path, self.analysing.model))
        filters = build_filters(tables, path)
        clips = find_clips(self.data)
        start = filters[place] if self.online else None
        earlier = {str(name) for step in filters[:place] for name in step.adds}
        with single_threaded_libraries(), Staging(self.overwrite, [path]) as staging:
            staging.check(Path(self.output))
            names, examples = self._examples(clips, Chain(filters), earlier)

            def fitted(fold: int | None) -> Integrator:
                return fit(names, [each for index, each in enumerate(examples) if index % _FOLDS != fold], start)  # type: ignore[arg-type]

            def held_out(clip: Clip) -> Chain:
                return Chain([*filters[:place], folds[clips.index(clip) % _FOLDS], *filters[place + 1 :]])

            integrator, scores = fitted(None), None
            if len(clips) > 1:
                folds = [fitted(fold) for fold in range(min(_FOLDS, len(clips)))]
                scores = Evaluation.of(measure(clips, held_out, self.spread, self.watching))
            tables[place] = {"name": "integrator", **asdict(integrator)}
            staging.write(self.output, tomli_w.dumps({"version": VERSION, "filters": tables}).encode())
        return Training(integrator, scores)

    def _examples(self, clips: list[Clip], chain: Chain, earlier: set[str]) -> tuple[list[str], list[list[Examples]]]:
        """Every feature that a filter ahead of the integrator adds is fitted, whether or not it had a weight."""
        tasks = [partial(examples_of, clip, chain, earlier) for clip in clips]
        results = list(self.spread.results(tasks, self.watching))
        names = next((names for frames in results for names, _ in frames), [])
        return names, [[examples for _, examples in frames] for frames in results]


def _with_integrator(tables: list[Table]) -> tuple[list[Table], int]:
    """The chain and its integrator's place. One without gets one, with the regions and features that it needs."""
    names = [table["name"] for table in tables]
    if "integrator" in names:
        return tables, names.index("integrator")
    if scorers := [name for name in names if name in ("trees", "geodesic", "manifold")]:
        place = names.index(scorers[-1]) + 1
        feature = scorers[-1]
        before = ["colour"]
        after = []
    elif "network" in names:
        place, feature = names.index("network") + 1, "pooled"
        before, after = ["tracker", "pool", "speed", "colour"], [{"name": "paint", "keep": 0.5}]
    else:
        raise OptionError("the chain has no integrator to fit, and no features to give one")
    added: list[Table] = [{"name": name} for name in before if name not in names]
    integrator = {"name": "integrator", "weights": {feature: 2}, "bias": -1}
    return [*tables[:place], *added, integrator, *after, *tables[place:]], place + len(added)
