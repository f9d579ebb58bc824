"""What a player's menu says of a sound or subtitle track."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import langcodes
from av.stream import Disposition


@dataclass(frozen=True)
class Label:
    title: str
    language: str | None
    """By RFC 5646, in which German is "de" and never "ger"."""
    disposition: Disposition

    @classmethod
    def of(cls, tags: dict[str, str], disposition: Disposition, kind: str, others: Sequence[Label]) -> Label:
        """Its title differs from those of the others."""
        language = _language(tags.get("language", "und"))
        title = re.sub(r'["\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]', " ", tags.get("title", "")).strip()
        title = title or language or kind
        while any(title == other.title for other in others):
            title += f" {len(others) + 1}"
        return cls(title, language, disposition)


def _language(code: str) -> str | None:
    tag = langcodes.standardize_tag(code) if langcodes.tag_is_valid(code) else "und"
    return None if tag == "und" else tag
