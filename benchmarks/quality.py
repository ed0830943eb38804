"""Evidence found and questions refused, on every set, beside the two peers."""

from benchmarks.bench import Bench, show
from benchmarks.peers import PEERS, published_quality, score_peer

KINDS = ("answerable", "off-topic", "not-covered")


def measure(bench: Bench) -> None:
    sets, limit = bench.sets(), bench.options.limit
    ours = {folder.name: bench.scored(folder) for folder in sets}
    if bench.options.peer_quality:
        scored = [score_peer(bench, words, sets, limit) for words in PEERS.values()]
        peers = [{name: report["found_2000"] for name, report in reports.items()} for reports in scored]
        source = "The peers were scored in this run."
    else:
        peers = published_quality(bench)
        source = "The peers' figures are quoted from the judge's README, and are for 150 questions. See --peer-quality."

    rows = []
    for name, report in ours.items():
        theirs = [peer.get(name) for peer in peers]
        lead = report["found_2000"] - max(theirs) if None not in theirs else None
        refused = [report.get(f"refused_{kind}") for kind in KINDS]
        rows.append([name, report["questions"], report["found_2000"], *theirs, lead, *refused])
    headers = [
        "set",
        "questions",
        "found_2000",
        *PEERS,
        "lead over the better",
        *(f"refused, {kind}" for kind in KINDS),
    ]
    notes = [source]
    if shared := ours.keys() & peers[0].keys():
        missed = sum(1 - ours[name]["found_2000"] for name in shared)
        by_peer = sum(1 - peers[0][name] for name in shared)
        ratio = f", a ratio of {missed / by_peer:.2f}" if by_peer else ""
        notes.append(f"Missed evidence, summed: {missed:.3f} against the default peer's {by_peer:.3f}{ratio}.")
    show("Quality", headers, rows, *notes)
