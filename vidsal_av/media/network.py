"""The streaming protocols that FFmpeg speaks for us."""

import os

from vidsal_av.core.storage import STREAMING_SCHEMES

SILENCE_SECONDS = 30
_CONTAINERS = {"rtmp": "flv", "rtmps": "flv", "rtmpt": "flv", "rtsp": "rtsp", "rtsps": "rtsp", "rtp": "rtp_mpegts"}


def streaming_container(scheme: str) -> str | None:
    return _CONTAINERS.get(scheme, "mpegts") if scheme in STREAMING_SCHEMES else None


def streaming_settings() -> dict[str, str]:
    """Left to itself, FFmpeg accepts any certificate."""
    import certifi

    return {
        "protocol_whitelist": ",".join([*STREAMING_SCHEMES, "http", "https", "httpproxy", "ffrtmphttp", "crypto"]),
        "tls_verify": "1",
        "ca_file": os.environ.get("SSL_CERT_FILE") or certifi.where(),
    }
