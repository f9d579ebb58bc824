"""Makes a crop's projects for editing programs."""

from collections.abc import Iterable
from contextlib import closing

from vidsal_av.core.errors import OptionError
from vidsal_av.export.formats import check_project, project_text
from vidsal_av.export.media import media_of
from vidsal_av.media.names import Source, path_of
from vidsal_av.media.pixels.planes import end_of
from vidsal_av.media.read.sources import Opening, open_reader
from vidsal_av.pipeline.session import Session
from vidsal_av.reframe.path import CropPath

NEEDS_A_FILE = "an editor's project points at its source, so the input must be a file"


class Projects:
    """It looks at the source's first frame, so that what no project can show is refused before the work."""

    def __init__(self, source: Source, opening: Opening, session: Session, kinds: Iterable[str]) -> None:
        if not ((file := path_of(source)) and session.info.seekable):
            raise OptionError(NEEDS_A_FILE)
        self._session = session
        with closing(open_reader(source, opening)) as reader:
            self.media = media_of(file, reader.info, next(reader.frames()))
        for kind in kinds:
            check_project(kind, self.media)

    def text(self, path: CropPath, kind: str) -> str:
        return project_text(path, kind, self.media, self._session.span, self._end())

    def _end(self) -> float:
        """That of the picture, as the job has seen it or the file states it. Failing both, it is read through."""
        session = self._session
        if session.shots and not (session.info.duration and session.span.end < session.info.duration):
            return session.shots[-1].end
        return session.info.duration or max(map(end_of, session.stages.ahead(session.reader.frames(), 2)))
