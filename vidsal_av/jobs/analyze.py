"""`vidsal analyze`."""

from contextlib import closing
from dataclasses import dataclass

from vidsal_av.analysis.stored.recording import Recorder
from vidsal_av.core.errors import OptionError
from vidsal_av.media.names import is_named, kind_of, name_of, path_of
from vidsal_av.media.write.staging import writing
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session

from .whole import WholeJob


@dataclass(frozen=True, kw_only=True)
class AnalyzeJob(WholeJob[Result]):
    """Store the analysis as a small .mkv, which other commands reuse with --analysis.

    Example: vidsal analyze film.mp4 -o film.saliency.mkv
    """

    suffix = ".mkv"

    def work(self, session: Session) -> Result:
        path, name = path_of(self.output), name_of(self.output)
        if is_named(self.output) and kind_of(self.output) != "mkv" and not (path and path.is_char_device()):
            raise OptionError(f"a stored analysis is a Matroska file: end {name} in .mkv")
        target = session.staging.target(self.output)
        recorder = Recorder(session.staging.scratch(self.output) / "maps", session.info.rate)
        with closing(recorder):
            for seen in self.observations(session, self.lookahead):
                with writing(name):
                    recorder.push(seen)
            fingerprint = session.fingerprint()
            with writing(name):
                recorder.save(fingerprint, self.span, session.shots, self.analysing.label, target)
        return self.result(session)
