"""`vidsal analyze`."""

from dataclasses import dataclass

from vidsal_av.analysis.stored.recording import Recorder
from vidsal_av.core.errors import OptionError
from vidsal_av.media.names import is_named, kind_of, name_of, path_of
from vidsal_av.media.write.encoding import Encoding
from vidsal_av.media.write.remux import Carrying
from vidsal_av.media.write.staging import writing
from vidsal_av.pipeline.result import Result
from vidsal_av.pipeline.session import Session
from vidsal_av.pipeline.sink import Output

from .job import Job


@dataclass(frozen=True, kw_only=True)
class AnalyzeJob(Job[Result]):
    """Store the analysis as a small .mkv, which other commands reuse with --analysis.

    Example: vidsal analyze film.mp4 -o film.saliency.mkv
    """

    suffix = ".mkv"

    def work(self, session: Session) -> Result:
        path, name = path_of(self.output), name_of(self.output)
        if is_named(self.output) and kind_of(self.output) != "mkv" and not (path and path.is_char_device()):
            raise OptionError(f"a stored analysis is a Matroska file: end {name} in .mkv")
        target = session.staging.target(self.output)
        recorder = Recorder()
        maps = session.staging.scratch(self.output) / "maps"
        encoding = Encoding(format="matroska", codec_option=("level=1", "g=1", "threads=1"))
        output = Output(self.output, encoding, Carrying.NOTHING, is_mask=True, square_pixels=True, stand_in=maps)
        session.render(self.chain_for(session, self.lookahead), [session.sink(recorder, output)])
        fingerprint = session.fingerprint()
        with writing(name):
            recorder.save(maps, fingerprint, self.span, session.shots, self.analysing.label, target)
        return self.result(session)
