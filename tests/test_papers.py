"""The tool that sets the findings of the three published studies beside ours."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from helpers import ROOT
from tumbledown.presets.high_rise import high_rise
from tumbledown.validation import papers
from tumbledown.validation.findings import bulge, cases, roman_cases, table, tower_cases, wall_cases
from tumbledown.validation.findings.roman_measures import zones
from tumbledown.validation.findings.roman_rows import bracket

OUTCOMES = cases.read_outcomes(papers.OUTCOMES)


def tool(*arguments):
    words = [sys.executable, ROOT / "validation" / "papers.py", *arguments]
    return subprocess.run(list(map(str, words)), capture_output=True, text=True, check=False)


def without_provenance(text):
    """That note depends on the commit that is checked out."""
    return [line for line in text.splitlines() if not line.startswith(table.EARLIER)]


def test_the_manuals_table_is_that_of_the_kept_outcomes():
    page = papers.PAGE.read_text(encoding="utf-8")
    made = table.with_table(page, table.table(papers.STUDIES, OUTCOMES, ""))
    assert without_provenance(made) == without_provenance(page)
    assert set(OUTCOMES) <= set(papers.CASES)
    assert {name for rows in papers.STUDIES.values() for row in rows for name in row.cases} == set(
        papers.CASES
    )


def test_motion_collapse_is_the_least_shaking_that_brought_each_monument_down():
    for model, case in roman_cases.COLLAPSES.items():
        _, fell = bracket(OUTCOMES[name] for name in roman_cases.ladder(model))
        assert fell is OUTCOMES[case], model


def test_the_table_names_earlier_code_doubts_and_missing_cases():
    both = table.Finding("both", "p", ("a", "b"), lambda *_: table.Ours("x", agrees=False), "a")
    one = table.Finding("one", "p", ("a",), lambda _: table.Ours("y", agrees=True))
    outcomes = {"a": {"commit": "new"}, "b": {"commit": "old"}}

    def text():
        return table.table({"The study": [both, one]}, outcomes, "new")

    assert "| **The study** |  |  | **1 of 2** |" in text()
    assert "| Both | p | x [Figure 1](pictures/papers-a.png) | **no** |" in text()
    assert f'{table.EARLIER} "Both" of the study.' in text()
    assert text().endswith("![The study: both](pictures/papers-a.png)")
    outcomes["b"] |= {"verdict": "stands", "reason": "it did not converge"}
    assert text().count("†") == 2
    outcomes["b"] |= {"verdict": "inconclusive"}
    assert "no verdict.** [Figure 1](pictures/papers-a.png) |  |" in text()
    del outcomes["b"]
    assert "| Not run: `b`. |" in text()
    assert text().endswith(f"{table.EARLIER} none.")


def test_the_hand_check_has_the_towers_volume():
    tower = high_rise(12, as_published=True)
    low, high = tower.bounds()
    above = np.prod(high - low, axis=1)[
        ["-B" not in name.rpartition("-")[0] for name in tower.names]
    ].sum()
    ground_storey = 32 * 0.16 * 2.7 + 10.215 * 62 / 17  # the columns and the core
    assert tower_cases.by_hand(10)["mass_t"] == approx(2.4 * (above - ground_storey / 2), rel=0.02)


def test_neighbouring_open_joints_are_one_zone():
    opened = np.array([0, 3, 4, 0, 0, 1, 0, 0, 2.5, 0])
    assert zones(10.0 * np.arange(10), opened) == [[20, 4], [80, 2.5]]
    assert zones(np.arange(3.0), np.full(3, 0.1)) == []


@pytest.mark.long
def test_one_case_is_run_by_itself_and_the_other_rows_stay(tmp_path):
    shutil.copytree(papers.OUTCOMES, outcomes := tmp_path / "outcomes")
    (page := tmp_path / "page.md").write_text(f"above\n{table.BEGIN}\n{table.END}\nbelow\n")
    (kept := outcomes / "arena-deformable-rest.json").unlink()
    assert "no case is called 'arean'" in tool("arean", "--page", page).stderr
    done = tool("arena-deformable-r*", "--outcomes", outcomes, "--page", page)
    assert done.returncode == 0, done.stderr
    assert json.loads(kept.read_text())["reaction_over_weight"] == approx(1, rel=0.01)
    text = page.read_text(encoding="utf-8")
    assert text.startswith("above\n")
    assert text.endswith("\nbelow\n")
    assert "Not run: `arena" not in text
    assert "C10, hinged" in text


def test_the_walls_scenarios_use_the_loss_that_the_sites_bulge_gives():
    assert bulge.calibrated_loss(OUTCOMES["bulge-site"]) == approx(1 - wall_cases.CALIBRATED)
    came_to_rest_again = {"steps": [[0.8, 0.003, True], [0.6, 0.1, False], [0.4, 0.2, True]]}
    assert bulge.calibrated_loss(came_to_rest_again) == approx(0.2)
