"""The table of findings, and its place in the manual."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from .cases import Outcome

BEGIN, END = "<!-- The tool `papers` writes this table. -->", "<!-- The end of that table. -->"
EARLIER = "Measured before the last change to the builder, the presets or a solver:"
_DOUBTED = "† The engine doubts a run of this row, and its outcome's `reason` says why."
_AGREES = {True: "yes", False: "**no**", None: ""}


@dataclass(frozen=True)
class Ours:
    text: str
    agrees: bool | None = None  # None where the paper says nothing that could be compared


@dataclass(frozen=True)
class Finding:
    topic: str
    paper: str
    cases: tuple[str, ...]
    ours: Callable[..., Ours]  # takes the outcomes of those cases
    picture: str = ""  # the case whose picture is shown
    elsewhere: str = ""  # where the manual has other figures, while a case has no outcome


Studies = Mapping[str, list[Finding]]


def picture_name(case: str) -> str:
    return f"papers-{case}.png"


def _is_measured(finding: Finding, outcomes: dict[str, Outcome]) -> bool:
    return all(name in outcomes for name in finding.cases)


def _ours(finding: Finding, outcomes: dict[str, Outcome]) -> Ours:
    """A run that has no verdict agrees with nothing."""
    if missing := [f"`{name}`" for name in finding.cases if name not in outcomes]:
        return Ours(f"Not run: {', '.join(missing)}. {finding.elsewhere}".strip())
    measured = [outcomes[name] for name in finding.cases]
    ours = finding.ours(*measured)
    if any(outcome.get("verdict") == "inconclusive" for outcome in measured):
        return Ours(f"{ours.text} **A run has no verdict.**")
    is_doubted = any(outcome.get("reason") for outcome in measured)
    return Ours(ours.text + " †" * is_doubted, ours.agrees)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _earlier(studies: Studies, outcomes: dict[str, Outcome], commit: str) -> str:
    """Which rows were measured before the physics last changed."""
    told = []
    for title, findings in studies.items():
        rows = [row for row in findings if row.cases and _is_measured(row, outcomes)]
        old = [row for row in rows if any(outcomes[name]["commit"] != commit for name in row.cases)]
        new = [row for row in rows if row not in old]
        named = listed(f'"{_capital(row.topic)}"' for row in min(old, new, key=len))
        which = named if len(old) <= len(new) else f"all rows but {named}" if new else "all rows"
        told += [f"{which} of {title[0].lower()}{title[1:]}"] * bool(old)
    if all(outcome["commit"] != commit for outcome in outcomes.values()):
        told = ["every row"]
    return f"{EARLIER} {'; '.join(told) or 'none'}."


def table(studies: Studies, outcomes: dict[str, Outcome], commit: str) -> str:
    """One table, its notes, and the pictures that its rows name."""
    rows = [["Finding", "The paper", "Tumbledown", "Agrees"], ["---"] * 4]
    pictures: dict[str, str] = {}  # the caption of each case that is drawn
    for title, findings in studies.items():
        found = [_ours(finding, outcomes) for finding in findings]
        agrees = [ours.agrees for ours in found if ours.agrees is not None]
        rows.append([f"**{title}**", "", "", f"**{sum(agrees)} of {len(agrees)}**"])
        for finding, ours in zip(findings, found, strict=True):
            text = ours.text
            if finding.picture and _is_measured(finding, outcomes):
                pictures.setdefault(finding.picture, f"{title}: {finding.topic}")
                number = [*pictures].index(finding.picture) + 1
                text += f" [Figure {number}](pictures/{picture_name(finding.picture)})"
            rows.append([_capital(finding.topic), finding.paper, text, _AGREES[ours.agrees]])
    lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    figures = [
        f"**Figure {number}.** {caption}.\n\n![{caption}](pictures/{picture_name(case)})"
        for number, (case, caption) in enumerate(pictures.items(), 1)
    ]
    notes = [_DOUBTED] * ("†" in lines) + [_earlier(studies, outcomes, commit)]
    return "\n\n".join([lines, *notes, *figures])


def with_table(page: str, text: str) -> str:
    before, begin, rest = page.partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise SystemExit(f"The page has no place for the table. Add the lines {BEGIN} and {END}.")
    return f"{before}{begin}\n\n{text}\n\n{end}{after}"


def listed(words: Iterable[str]) -> str:
    *others, last = [*words] or ["none"]
    return f"{', '.join(others)} and {last}" if others else last
