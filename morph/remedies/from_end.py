"""Tell the encoder each character's distance from the lemma's end, where suffixes are conditioned."""

from typing import Any

from morph.remedies import BaseRemedy


class Remedy(BaseRemedy):
    def network_options(self) -> dict[str, Any]:
        return {"from_end": True}
