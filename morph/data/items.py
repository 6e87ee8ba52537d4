"""How an example is stored in a run's items.tsv."""

import json

from morph.data.examples import Example


def item_row(
    written: Example, source: Example, trained: bool, fitted: bool | None, ablated: bool
) -> tuple[object, ...]:
    """`written` is in the run's script and `source` in the file's. `fitted` is None where nobody knows."""
    words = written.item, written.lemma, written.tags, written.form, written.group, written.split
    extra = json.dumps(dict(source.extra), ensure_ascii=False) if source.extra else ""
    return *words, trained, fitted, ablated, source.lemma, source.form, extra
