import re

from tests.live import CHECKOUT


def test_the_example_in_the_docs_runs(school, server, monkeypatch, capsys):
    monkeypatch.setenv("TUTOR_API_URL", f"{server}/api/v1")
    monkeypatch.setenv("TUTOR_API_KEY", school.key(school.owner))
    (example,) = re.findall(r"```python\n(.*?)```", (CHECKOUT / "docs/api.md").read_text(), re.DOTALL)

    exec(example, {})

    fact = "The final critique is on 12 May in Studio B."
    assert capsys.readouterr().out.splitlines() == ["ready ", f"syllabus.md {fact}", f"quoted {fact}"]
