"""A study's figures in plain words."""

from pathlib import PurePath
from typing import Any

from .definition import Study


def share(p: float) -> str:
    return f"{p:.0%}" if p in (0, 1) or 0.01 <= p <= 0.99 else f"{p:.1%}"


def chance(found: dict[str, Any], key: str) -> str:
    low, high = found[f"{key}_interval"]
    return (
        "unknown" if found[key] is None else f"{share(found[key])} ({share(low)} to {share(high)})"
    )


def label(value: Any) -> str:
    if isinstance(value, list):
        return " + ".join(map(label, value))
    return f"{value:.4g}" if isinstance(value, float) else PurePath(str(value)).name


def _likelihood(found: dict[str, Any], key: str, subject: str, verb: str) -> str:
    """No stronger than the interval allows."""
    if found[key] is None:
        return f"No run tells whether {subject} will {verb}."
    low, high = found[f"{key}_interval"]
    if high < 0.5 or low > 0.5:
        doubt = min(high, 1 - low)
        how = (
            "Almost certainly" if doubt < 0.02 else "Very likely" if doubt < 0.1 else "Most likely"
        )
        told = f"{how} {subject} will{' not' * (high < 0.5)} {verb}"
    elif high - low > 0.4:
        told = f"There are too few runs to tell whether {subject} will {verb}"
    else:
        told = f"About as likely as not, {subject} will {verb}"
    return f"{told}: {chance(found, key)}."


def _where(values: dict[str, Any]) -> str:
    return f"With {', '.join(f'{k} = {label(own)}' for k, own in values.items())}: " * bool(values)


def sentences(study: Study, summary: dict[str, Any], *, random: bool) -> list[str]:
    """The first is the headline. A share of runs that were chosen, not drawn, is no probability."""
    runs, failed, found = summary["runs"], summary["failed_runs"], []
    fell = round((summary["p_collapse"] or 0) * (runs - failed))
    plain = random and not (study.sweep or study.threshold or study.fragility or study.columns)
    if study.threshold:
        what = f"{'Global collapse' if study.threshold.collapse == 'global' else 'Collapse'} begins"
        found = [
            _where(own["values"]) + _threshold(what, study.threshold.key, own)
            for own in summary["thresholds"]
        ]
    elif study.fragility:
        found = [
            _where(own["values"]) + _fragility(name, study.fragility.key, own[kind])
            for own in summary["fragility"]
            for kind, name in (("local", "Collapse"), ("global", "Global collapse"))
        ]
    elif study.columns:
        critical = [bool(own["p_collapse"]) for own in summary["columns"]]
        found = [f"Losing one column brings a collapse for {sum(critical):,} of {len(critical):,}."]
    elif plain:
        found = [
            _likelihood(summary, "p_collapse", "it", "collapse"),
            _likelihood(summary, "p_global", "it", "lose over half of its mass"),
        ]
    else:
        found = [f"It collapses in {fell:,} of {runs:,} runs."]
        found += [
            _where(own["values"]) + _likelihood(own, "p_collapse", "it", "collapse")
            for own in summary["sweep"]
            if random
        ]
    for zone in summary["zones"]:
        hits = round((zone["p_hit"] or 0) * (runs - failed))
        counted = f"Debris reaches {zone['name']} in {hits:,} of {runs:,} runs."
        found.append(_likelihood(zone, "p_hit", zone["name"], "be hit") if plain else counted)
    if failed:
        found.append(f"{failed:,} of {runs:,} runs have no verdict, and do not count as standing.")
    return found


def _threshold(what: str, key: str, found: dict[str, Any]) -> str:
    searches = found["searches"]
    if missed := [own["reason"] for own in searches if own["reason"]]:
        among = f" in {len(missed):,} of {len(searches):,} searches" * (len(searches) > 1)
        return f"No threshold of {key} was found{among}: {'; '.join(sorted(set(missed)))}."
    if len(searches) == 1:
        return "{} between {} = {stands_at:.4g}, where it holds, and {falls_at:.4g}.".format(
            what, key, **searches[0]
        )
    low, high = found["range"]
    spread = f"in nine draws of ten, from {low:.3g} to {high:.3g}"
    return f"{what} at {key} = {found['value']:.3g}; {spread}."


def _fragility(what: str, key: str, curve: dict[str, Any] | None) -> str:
    if not curve:
        return f"{what} does not grow more frequent over these values of {key}, so it has no curve."
    low, high = curve["median_interval"]
    return f"{what} is as likely as not at {key} = {curve['median']:.3g} ({low:.3g} to {high:.3g})."
