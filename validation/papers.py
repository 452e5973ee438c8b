"""Run the cases of the three published studies, and set their findings beside ours in one table.

Each case's outcome is kept, so any of them can be run by itself. The others' rows then stay.
"""

import argparse
import tempfile
from fnmatch import fnmatch
from pathlib import Path

import tumbledown
from tumbledown.results.run import open_run
from tumbledown.validation.findings import (
    bulge,
    cases,
    roman_cases,
    roman_rows,
    tower_cases,
    tower_rows,
    wall,
    wall_cases,
)
from tumbledown.validation.findings.pictures import picture
from tumbledown.validation.findings.table import picture_name, table, with_table

CASES = {
    case.name: case
    for case in (*tower_cases.CASES, *roman_cases.CASES, *wall_cases.CASES, *bulge.CASES)
}
STUDIES = {
    "The high-rise": tower_rows.FINDINGS,
    "The aqueduct of Arles": roman_rows.AQUEDUCT,
    "The arena of Nîmes": roman_rows.ARENA,
    "The Great Wall": wall.FINDINGS,
    "The Great Wall on Bullet": wall.ON_BULLET,
}
OUTCOMES, PAGE = cases.ROOT / "validation" / "outcomes", cases.ROOT / "docs" / "validation.md"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help="a name, or a pattern such as 'tower-*' or '*'")
    add("--list", action="store_true", help="list the cases, and the code that measured each")
    add("--outcomes", type=Path, default=OUTCOMES, metavar="DIR", help="default: %(default)s")
    add("--page", type=Path, default=PAGE, help="that holds the table; default: %(default)s")
    add("--keep", type=Path, metavar="DIR", help="keep the whole results there")
    add("--threads", type=int)
    return parser


def run_case(case: cases.Case, commit: str, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch, case.name)
        tumbledown.run(case.source, folder, report=False, threads=options.threads, **case.options)
        run = open_run(folder)
        outcome = cases.outcome_of(case, run, commit)
        if case.drawn_at_s:
            (pictures := options.page.parent / "pictures").mkdir(exist_ok=True)
            drawn = picture(run, case.drawn_at_s, case.seen_from, cut_open=case.cut_open)
            drawn.save(pictures / picture_name(case.name), optimize=True)
    cases.write_outcome(options.outcomes, case.name, outcome)
    if case in bulge.CASES:
        outcomes = cases.read_outcomes(options.outcomes)
        bulge.draw(outcomes, options.page.parent / "pictures" / "bulge.png")
    print(f"{case.name}: {outcome['verdict']}", flush=True)


def main() -> None:
    options = (parser := _parser()).parse_args()
    commit, outcomes = cases.present_commit(), cases.read_outcomes(options.outcomes)
    if options.list:
        for name in CASES:
            measured = outcomes.get(name, {}).get("commit", "not measured")
            print(f"{name:40}{'the present code' if measured == commit else measured}")
        return
    for pattern in options.cases:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"no case is called '{pattern}'. --list names them.")
    if not options.page.is_file():
        parser.error(f"there is no page {options.page}")
    with_table(options.page.read_text(encoding="utf-8"), "")  # refuses before the long runs
    for name, case in CASES.items():
        if not any(fnmatch(name, pattern) for pattern in options.cases):
            continue
        if lacking := [path for path in case.needs if not path.exists()]:
            print(f"{name}: left out, because there is no {lacking[0]}")
        else:
            run_case(case, commit, options)
    text = table(STUDIES, cases.read_outcomes(options.outcomes), commit)
    cases.replace_text(options.page, with_table(options.page.read_text(encoding="utf-8"), text))
    print(f"The table is in {options.page}")


if __name__ == "__main__":
    main()
