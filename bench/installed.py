"""Labels installed packages as benign, for customs eval: installed.py OUT FOLDER...

Each FOLDER is searched for node_modules and site-packages. Python distributions
are copied to OUT, one folder each, and OUT/labels.tsv lists each version once.
"""

import csv
import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path


def npm_packages(root: Path) -> Iterator[tuple[str, Path]]:
    for pattern in ("node_modules/*/package.json", "node_modules/@*/*/package.json"):
        for manifest in sorted(root.rglob(pattern)):
            fields = json.loads(manifest.read_text(encoding="utf-8-sig"))
            yield f"{fields.get('name')}@{fields.get('version')}", manifest.parent


def copy_distribution(record: Path, folder: Path) -> None:
    with record.open(encoding="utf-8", newline="") as rows:
        for name, *_ in filter(None, csv.reader(rows)):
            source = record.parent.parent / name
            if not name.startswith(("..", "/")) and "__pycache__" not in name and source.is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, folder / name)


def main() -> None:
    out, *roots = (Path(argument).resolve() for argument in sys.argv[1:])
    out.mkdir(parents=True, exist_ok=True)
    rows: dict[str, str] = {}
    for root in roots:
        for release, folder in npm_packages(root):
            rows.setdefault(release, f"{folder}\tnpm")
        for record in sorted(root.rglob("site-packages/*.dist-info/RECORD")):
            if (release := record.parent.stem.lower()) not in rows:
                copy_distribution(record, out / release)
                rows[release] = f"{release}\tpypi"
    lines = "".join(f"{row}\tbenign\tinstalled\n" for row in rows.values())
    (out / "labels.tsv").write_text("path\tecosystem\tlabel\tgroup\n" + lines, encoding="utf-8")


if __name__ == "__main__":
    main()
