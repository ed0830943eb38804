"""The int8 models against the plain sentence-transformers ones, in a second instance."""

from benchmarks.bench import Bench, serving, show
from benchmarks.speed import without_refusals


def measure(bench: Bench) -> None:
    sets, limit = bench.sets(), bench.options.limit
    int8 = [bench.scored(folder) for folder in sets]
    # "cpu" means ONNX Runtime. Any other name is handed to torch.
    with serving(TUTOR_DEVICE="cpu:0") as instance:
        plain = [bench.judge.score(without_refusals(bench.organization(instance)), folder, limit) for folder in sets]
    rows = [
        [
            ours["set"],
            ours["questions"],
            theirs["found_2000"],
            ours["found_2000"],
            theirs["found_2000"] - ours["found_2000"],
        ]
        for ours, theirs in zip(int8, plain, strict=True)
    ]
    mean = sum(row[-1] for row in rows) / len(rows)
    show("int8", ["set", "questions", "found_2000, plain", "found_2000, int8", "loss"], rows, f"Mean loss: {mean:.3f}.")
