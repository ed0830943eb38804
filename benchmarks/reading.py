"""Time and memory of reading a PDF and the same PDF ten times over, and the time for a small file.

python -m benchmarks.reading book.pdf folder-of-markdown-files
"""

import argparse
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path

import psutil
import pypdfium2 as pdfium

from retrieval.readers import api


def seconds_to_read(path: Path) -> float:
    start = time.perf_counter()
    api.read(path, path.name)
    return time.perf_counter() - start


def measure(path: Path) -> str:
    peak = 0
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(seconds_to_read, path)
        while not wait([reading], timeout=0.05).done:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(child.memory_info().rss for child in psutil.Process().children()))
    return f"{len(pdfium.PdfDocument(path))} pages: {reading.result():.2f} s, {peak / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pdf", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()

    files = sorted(arguments.folder.rglob("*.md"))
    times = [1000 * seconds_to_read(path) for path in files]
    size = statistics.mean(path.stat().st_size for path in files) / 1000
    print(
        f"{len(files)} files of {size:.1f} kB: first {times[0]:.0f} ms, then {statistics.mean(times[1:]):.1f} ms each"
    )

    print(measure(arguments.pdf))
    with tempfile.TemporaryDirectory() as folder, pdfium.PdfDocument.new() as tenfold:
        for _ in range(10):
            tenfold.import_pages(pdfium.PdfDocument(arguments.pdf))
        tenfold.save(Path(folder, "tenfold.pdf"))
        print(measure(Path(folder, "tenfold.pdf")))


if __name__ == "__main__":
    main()
