"""A web server on loopback that takes ranges, and can drop its answers."""

import http.server
import re
import threading
from contextlib import contextmanager


@contextmanager
def serving(folder, ranges=True, drop_after=None, tls=None, meddle=None, states_size=True):
    """Gives its address, and a list that gains the size of each answer.

    `meddle` sees each request first. It may give an error's status to answer with, or headers to add.
    """
    sent = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def do_GET(self):
            path = folder / self.path.partition("?")[0].lstrip("/")
            added = (meddle and meddle(self)) or {}
            if isinstance(added, int) or not path.is_file():
                return self.send_error(added if isinstance(added, int) else 404)
            data = path.read_bytes()
            asked = re.match(r"bytes=(\d+)-(\d*)", self.headers.get("Range", "")) if ranges else None
            start, end = (int(asked[1]), min(int(asked[2] or len(data)) + 1, len(data))) if asked else (0, len(data))
            if start >= end and asked:
                return self.send_error(416)
            self.send_response(206 if asked else 200)
            for header in added.items():
                self.send_header(*header)
            if asked:
                self.send_header("Content-Range", f"bytes {start}-{end - 1}/{len(data) if states_size else '*'}")
            self.send_header("Content-Length", str(end - start))
            self.send_header("Content-Type", self.guess_type(path))
            self.end_headers()
            sent.append(len(part := data[start:end][:drop_after]))
            return self.wfile.write(part)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http{'s' if tls else ''}://127.0.0.1:{server.server_port}", sent
        server.shutdown()
