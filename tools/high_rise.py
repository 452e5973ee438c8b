"""Run the high-rise without three corner columns, in the paper's cases and in ours."""

import argparse
import json
import tempfile
from typing import Any

import tumbledown


def kostack(fck: float, joints: str) -> dict[str, Any]:
    """The paper's assumptions: one threshold, fck for columns and walls and a third for slabs."""
    base = f"concrete-c{fck:g}"
    return {
        "thresholds": "single",
        "load": [],
        "materials": {
            "upright": {"base": base, "compression_mpa": fck},
            "level": {"base": base, "compression_mpa": fck / 3},
        },
        "material": "level",
        "group": [
            {
                "name": "columns",
                "match": "class=IfcColumn",
                "material": "upright",
                "joints": joints,
            },
            {"name": "walls", "match": "class=IfcWall", "material": "upright"},
        ],
        "joint": [
            {"between": [own, "default"], "material": "upright"} for own in ("columns", "walls")
        ],
    }


CORNER = ["column-1-A1", "column-1-A2", "column-1-B1"]
CASES = {
    f"c{fck}-{joints}": kostack(fck, joints) for fck in (60, 10) for joints in ("fixed", "hinge")
}
CASES |= {
    f"reinforced-c{fck}": {"material": f"reinforced-c{fck}", "parameters": {"column_pieces": 2}}
    for fck in (60, 10)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "cases", nargs="*", metavar="CASE", help=f"of {', '.join(CASES)}; default: all"
    )
    parser.add_argument("--seconds", type=float, help="default: until it rests, 4 s at the most")
    parser.add_argument("--keep", metavar="DIR", help="keep the results there")
    options = parser.parse_args()
    for case in options.cases or CASES:
        with tempfile.TemporaryDirectory() as scratch:
            result = tumbledown.run(
                "high-rise",
                f"{options.keep or scratch}/{case}",
                seconds=options.seconds,
                remove=CORNER,
                **CASES[case],
            )
            print(json.dumps({"case": case, **result.summary}), flush=True)


if __name__ == "__main__":
    main()
