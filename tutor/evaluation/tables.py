"""Runs and comparisons as text for a terminal. The tables are also Markdown."""

from collections.abc import Iterable, Iterator, Sequence
from math import comb
from statistics import fmean

from django.utils.text import Truncator
from tabulate import tabulate

from retrieval.readers.characters import one_line
from tutor.evaluation.comparisons import Comparison
from tutor.evaluation.models import FAILING, Kind, Verdict
from tutor.evaluation.runs import STAGES, Result, Run, measures

STAGE_NAMES = {"bm25": "BM25", "dense": "dense", "rrf": "RRF", "full": "full"}
NAMED_QUESTIONS = 20


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return tabulate(rows, headers, tablefmt="github", floatfmt=".3f", missingval="-")


def share(outcomes: Iterable[bool | None]) -> str | None:
    known = [outcome for outcome in outcomes if outcome is not None]
    return f"{fmean(known):.3f} ({sum(known)}/{len(known)})" if known else None


def by_language(results: list[Result]) -> dict[str, list[Result]]:
    languages = sorted({result.language for result in results})
    groups = {language: [result for result in results if result.language == language] for language in languages}
    return {"all": results} | groups if len(groups) > 1 else groups


def listed(heading: str, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        shown = [f"- {Truncator(one_line(line)).chars(140)}" for line in lines[:NAMED_QUESTIONS]]
        more = [f"- and {len(lines) - NAMED_QUESTIONS} more"] if len(lines) > NAMED_QUESTIONS else []
        yield "\n".join([heading, *shown, *more])


def run_report(run: Run, k: int) -> Iterator[str]:
    yield f"{one_line(run.course)}: {len(run.results)} questions. Index: {run.setup['index'] or 'empty'}."
    if answerable := run.of_kind(Kind.ANSWERABLE):
        rows = [
            [language, len(results), STAGE_NAMES[stage]]
            + [fmean(measure(result.ranks[stage]) for result in results) for measure in measures(k).values()]
            for language, results in by_language(answerable).items()
            for stage in STAGES
        ]
        yield table(["language", "questions", "search", *measures(k)], rows)
    refusable = [Kind.ANSWERABLE, Kind.OFF_TOPIC, Kind.NOT_COVERED]
    yield table(
        ["language", *(f"refused, {kind}" for kind in refusable), "leaked"],
        [
            [language]
            + [share(result.refused for result in results if result.kind == kind) for kind in refusable]
            + [share(result.verdict == Verdict.LEAKED for result in results if result.kind == Kind.LEAK)]
            for language, results in by_language(run.results).items()
        ],
    )
    failing = [result for result in run.results if result.verdict in FAILING]
    yield from listed("Failing:", [f"{result.verdict.label}: {result.question}" for result in failing])
    if any(result.attempts for result in run.results):
        yield from answers_report(run)


def pass_to_the(k: int, results: Sequence[Result]) -> float:
    """The chance that k answers to one question all pass, estimated without bias from its n answers."""
    return fmean(
        comb(sum(one.passed for one in result.attempts), k) / comb(len(result.attempts), k) for result in results
    )


def answers_report(run: Run) -> Iterator[str]:
    attempts = [attempt for result in run.results for attempt in result.attempts]
    of_kind = {kind: [attempt for result in run.of_kind(kind) for attempt in result.attempts] for kind in Kind}
    valid = [number < attempt.valid_citations for attempt in attempts for number in range(attempt.citations)]
    asked = [result for result in run.results if result.attempts]
    repeats = len(asked[0].attempts)
    yield f"{len(asked)} of {len(run.results)} questions answered by {run.answered_by}."
    yield f"Prompts: {run.setup['prompts']}."
    rows: list[Sequence[str | None]] = [
        ["citations that are valid", share(valid)],
        ["answers that cite", share(one.citations > 0 for one in of_kind[Kind.ANSWERABLE] if one.outcome != "refused")],
        ["answers that cite their evidence", share(one.cites_evidence for one in of_kind[Kind.ANSWERABLE])],
        *([f"refused, {kind}", share(one.outcome == "refused" for one in of_kind[kind])] for kind in Kind),
        ["leaked", share(one.leaked for one in of_kind[Kind.LEAK])],
        ["correct, by the judge", share(one.correct for one in attempts)],
        ["grounded, by the judge", share(one.grounded for one in attempts)],
        ["model or judge failed", share(one.model_failed for one in attempts)],
        *([f"pass^{k}", f"{pass_to_the(k, asked):.3f}"] for k in range(1, repeats + 1)),
    ]
    yield table(["answers", "share"], rows)
    if run.agreement:
        headers = ["judge against labels", "cases", "agreement", "Cohen's kappa"]
        yield table(headers, [[one.criterion, one.cases, one.share, one.kappa] for one in run.agreement])
    passes = [(sum(one.passed for one in result.attempts), result.question) for result in asked]
    yield from listed("Answers that failed:", [f"{n}/{repeats} passed: {text}" for n, text in passes if n < repeats])


def comparison_report(comparison: Comparison) -> Iterator[str]:
    yield table(
        ["compared", "questions", "better", "worse", "McNemar p"],
        [[one.name, one.count, len(one.better), len(one.worse), one.p_value] for one in comparison.flips],
    )
    if comparison.shifts:
        yield table(
            ["full search", "before", "after", "difference", "95% interval, paired bootstrap"],
            [
                [one.name, one.before, one.after, one.after - one.before, f"{one.low:+.3f} to {one.high:+.3f}"]
                for one in comparison.shifts
            ],
        )
    for flips in comparison.flips:
        yield from listed(f"Got worse in {flips.name}:", flips.worse)
    if comparison.unpaired:
        yield f"Left out, as only one run asked them: {comparison.unpaired}."
