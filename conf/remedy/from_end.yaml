# Also count positions from the lemma's end.
from_end: {}
