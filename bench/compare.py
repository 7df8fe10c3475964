"""Prints the accuracy and CPU time of each scanner on the same packages. bench/run starts it."""

import argparse
import csv
import functools
import json
import os
import random
import subprocess
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

CLEAN, FLAGGED, TOP = range(3)


@dataclass(frozen=True)
class Sample:
    path: Path
    ecosystem: str
    label: str


@dataclass
class Tally:
    seconds: dict[str, float] = field(default_factory=lambda: {"pypi": 0.0, "npm": 0.0})
    levels: dict[Sample, int] = field(default_factory=dict)


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def members(archive: Path) -> Iterator[tuple[str, bytes]]:
    if archive.is_dir():
        yield from ((str(p.relative_to(archive)), p.read_bytes()) for p in archive.rglob("*") if p.is_file())
    elif tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            for member in tar:
                if member.isfile() and (content := tar.extractfile(member)):
                    yield member.name, content.read()
    else:
        with zipfile.ZipFile(archive) as zipped:
            yield from ((info.filename, zipped.read(info)) for info in zipped.infolist() if not info.is_dir())


def unpack(archive: Path, folder: Path) -> None:
    """Writes plain files only, none executable and none outside the folder."""
    try:
        for name, content in members(archive):
            target = (folder / name).resolve()
            if target.is_relative_to(folder):
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content)
    except (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile) as error:
        print(f"{archive.name} is only partly unpacked: {error}")


def guarddog() -> Callable[[Sample, Path], int]:
    import yara
    from guarddog import NPMPackageScanner, PypiPackageScanner

    # GuardDog would compile every rule again for each package.
    yara.compile = functools.cache(yara.compile)
    scanners = {"pypi": PypiPackageScanner(), "npm": NPMPackageScanner()}

    def judge(sample: Sample, folder: Path) -> int:
        label = scanners[sample.ecosystem].scan_local(str(folder))["risk_score"]["label"]
        return {"suspicious": FLAGGED, "high_risk": TOP}.get(label, CLEAN)

    return judge


def hexora() -> Callable[[Sample, Path], int]:
    import hexora as library

    def judge(_: Sample, folder: Path) -> int:
        if not any(path.is_file() for path in folder.rglob("*.py")):
            return CLEAN  # hexora raises when there is nothing for it to read
        found = {item["confidence"] for file in library.audit_path(str(folder)) for item in file["items"]}
        return TOP if "very_high" in found else FLAGGED if "high" in found else CLEAN

    return judge


def run_peers(samples: list[Sample]) -> dict[str, Tally]:
    """The time to unpack is not counted against them."""
    judges = {"GuardDog": guarddog(), "hexora": hexora()}
    tallies = {name: Tally() for name in judges}
    for sample in samples:
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary).resolve()
            unpack(sample.path, folder)
            for name, judge in judges.items():
                if name != "hexora" or sample.ecosystem == "pypi":
                    start = cpu_seconds()
                    tallies[name].levels[sample] = judge(sample, folder)
                    tallies[name].seconds[sample.ecosystem] += cpu_seconds() - start
    return tallies


def run_program(command: list[str], samples: list[Sample], reports: bool) -> Tally:
    tally = Tally()
    for ecosystem in tally.seconds:
        chosen = [sample for sample in samples if sample.ecosystem == ecosystem]
        paths = "".join(f"{sample.path}\n" for sample in chosen)
        start = cpu_seconds()
        output = subprocess.run(command, input=paths.encode(), stdout=subprocess.PIPE, check=False).stdout
        tally.seconds[ecosystem] = cpu_seconds() - start
        if reports:
            for sample, line in zip(chosen, output.splitlines(), strict=True):
                tally.levels[sample] = {"suspicious": FLAGGED, "malicious": TOP}.get(json.loads(line)["verdict"], CLEAN)
    return tally


def print_table(tallies: dict[str, Tally]) -> None:
    print("| Ecosystem | Scanner | Malicious flagged | Malicious top | Benign flagged | Benign top | CPU seconds |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    for ecosystem in ("pypi", "npm"):
        for name, tally in tallies.items():
            cells: list[str] = []
            for label in ("malicious", "benign"):
                levels = [level for s, level in tally.levels.items() if (s.ecosystem, s.label) == (ecosystem, label)]
                cells += [f"{sum(n >= least for n in levels) / len(levels):.1%}" if levels else "" for least in (FLAGGED, TOP)]
            if tally.seconds[ecosystem]:
                print(f"| {ecosystem} | {name} | {' | '.join(cells)} | {tally.seconds[ecosystem]:.1f} |")
    own, floor, peer = (sum(tallies[name].seconds.values()) for name in ("customs", "floor", "GuardDog"))
    print(f"\ncustoms takes {own / floor:.1f} times the floor, and GuardDog {peer / own:.1f} times as long as customs.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a tab-separated table, as for customs eval")
    parser.add_argument("--share", type=float, default=1.0, help="take a seeded sample of this share")
    arguments = parser.parse_args()
    with arguments.labels.open(encoding="utf-8-sig", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    chance = random.Random(1)
    samples = [
        Sample(arguments.labels.parent / row["path"], row["ecosystem"], row["label"])
        for row in rows
        if chance.random() < arguments.share
    ]
    scan = ["customs", "scan", "--no-cache", "--offline", "--format", "jsonl", "--targets", "-"]
    peers = run_peers(samples)
    print_table({"customs": run_program(scan, samples, True), **peers, "floor": run_program(["floor"], samples, False)})


if __name__ == "__main__":
    main()
