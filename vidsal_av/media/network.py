"""The streaming protocols that FFmpeg speaks for us."""

import os

STREAMING_SCHEMES = ("rtsp", "rtsps", "rtmp", "rtmps", "rtmpt", "rtp", "srtp", "srt", "udp", "tcp", "tls")


def streaming_settings() -> dict[str, str]:
    """Left to itself, FFmpeg accepts any certificate."""
    import certifi

    return {
        "protocol_whitelist": ",".join([*STREAMING_SCHEMES, "http", "https", "httpproxy", "ffrtmphttp", "crypto"]),
        "tls_verify": "1",
        "ca_file": os.environ.get("SSL_CERT_FILE") or certifi.where(),
    }
