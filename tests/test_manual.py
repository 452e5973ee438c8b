"""The manual's examples run, on a small house and short records, and its links lead somewhere."""

import re
import shlex
import tomllib
from dataclasses import replace

import pytest
import tomli_w

import tumbledown
from helpers import ROOT, add_table, structure_of
from tumbledown.cli.commands import main
from tumbledown.formats.ifc_writer import write_ifc
from tumbledown.geometry.solids import box
from tumbledown.model.arrays import texts

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|toml)\n(.*?)^```", re.DOTALL | re.MULTILINE)
CUT_SHORT = {
    "run": ["--seconds", "0.04"],
    "render": ["--size", "64", "48"],
    "study": ["--no-report"],
}
WRITTEN = {"reference": "frame-run", "blender": "baked.blend"}  # by a page's Python example


def read(page):
    return page.read_text(encoding="utf-8")


def write_inputs(folder):
    posts = [box((x, y, 0), (x + 0.3, y + 0.3, 1.4)) for x in (0, 1.7) for y in (0, 1.7)]
    house = structure_of([*posts, box((0, 0, 1.4), (2, 2, 1.6))])
    labels = {"class": texts(["IfcColumn"] * 4 + ["IfcSlab"]), "storey": texts(["Level 1"] * 5)}
    house = replace(house, labels=house.labels | labels)
    write_ifc(house, ["concrete"] * 5, "house", folder / "house.ifc")
    values = [0.1 * (k % 10 - 4.5) for k in range(300)]
    for name in ("180", "270", "-UP"):
        title = f"PEER NGA STRONG MOTION DATABASE RECORD\nA test, 1/1/2000, Here, {name.strip('-')}"
        head = "ACCELERATION TIME SERIES IN UNITS OF G\nNPTS=  300, DT=   .0200 SEC"
        (folder / f"ELC{name}.AT2").write_text(
            "\n".join([title, head, *(f"{v:15.7E}" for v in values)])
        )
    (folder / "sylmar.dat").write_text("\n".join(f"{k / 50} {v}" for k, v in enumerate(values)))


def run_command(line, folder, address):
    words = shlex.split(line.replace("python3 start.py", "tumbledown"), comments=True)
    if words[0] != "tumbledown" or words[1] == "test":  # installs are tools/try_install.py's
        return
    if words[1] == "study":
        study = tomllib.loads(read(ROOT / words[2] if "/" in words[2] else folder / words[2]))
        (folder / "few.toml").write_text(tomli_w.dumps(study | {"runs": 2}))
        words[2:3] = "few.toml", "--scheduler", address
    assert main(words[1:] + CUT_SHORT.get(words[1], [])) == 0, line


@pytest.mark.parametrize(
    "page", [own for own in PAGES if BLOCK.search(read(own))], ids=lambda p: p.stem
)
def test_the_examples_run(page, scene, tmp_path, monkeypatch, address):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PWD", str(tmp_path))  # as a shell does
    write_inputs(tmp_path)
    add_table()[0].name, scene.frame_end = "column-1", 30
    for language, text in BLOCK.findall(read(page)):
        if language == "sh":
            for line in text.splitlines():
                run_command(line, tmp_path, address)
        elif language == "python":
            exec(text, {})
        elif "scenario" in (table := tomllib.loads(text)):
            (tmp_path / "study.toml").write_text(text)
        else:
            (tmp_path / "house.toml").write_text(tomli_w.dumps({"source": "pier"} | table))
            assert tumbledown.build("house.toml")["elements"] > 1
    if page.stem in WRITTEN:
        assert (tmp_path / WRITTEN[page.stem]).exists()


def test_the_scenario_example(tmp_path):
    blocks = BLOCK.findall(read(ROOT / "docs" / "reference.md"))
    (path := tmp_path / "example.toml").write_text(next(t for kind, t in blocks if kind == "toml"))
    assert tumbledown.build(path)["elements"] == 102


@pytest.mark.parametrize("page", PAGES, ids=lambda p: p.stem)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", read(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", read(target), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles}
