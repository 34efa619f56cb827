"""However a file is damaged, the reader refuses it with a cause or accounts for every row."""

import json
import random

import pytest

from selfdebug.ingest.loader import nested
from selfdebug.ingest.loader.source import InputError

RECORDS = [{"name": f"Zoë {n}", "price": f"{n},50 €", "day": f"2024-01-{n}"} for n in range(13, 19)]
FILES = {
    "csv": "\r\n".join(["Prices", ";".join(RECORDS[0]), *(";".join(row.values()) for row in RECORDS)]),
    "json": json.dumps({"rows": RECORDS}, indent=1),
    "jsonl": "\n".join(map(json.dumps, RECORDS)),
}
NOISE = [b"", b'"', b";", b",", b"\n", b"\r", b"\0", b"\xff", b"[", b"{", b"}", b"\\", b"9" * 40, b"null"]


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("form", FILES)
def test_a_damaged_file_is_refused_or_every_row_is_accounted_for(load, form, seed):
    chance = random.Random(seed)
    data = bytearray(FILES[form].encode())
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data))
        data[at : at + chance.choice([0, 1, 20])] = chance.choice(NOISE)
    for sample in (bytes(data), FILES[form]):
        try:
            loaded = load(sample, then=bytes(data))
        except InputError:
            continue
        report = loaded.report
        assert report.rows_in == len(loaded.rows) + len(loaded.rejects) + report.lines_skipped


def test_a_json_document_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(nested, "LARGEST_DOCUMENT", 100)
    with pytest.raises(InputError, match="one JSON document of over"):
        load(FILES["json"])
