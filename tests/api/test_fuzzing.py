"""Schemathesis calls every operation with valid and invalid input. FUZZ_EXAMPLES=30 makes a long run of it."""

import os
from collections import defaultdict
from functools import partial
from urllib.parse import quote

import requests
from hypothesis import HealthCheck, Phase, given, settings

from accounts.outbound import AddressRefused
from tests.scenarios.belongings import belongings_of

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "2"))
IS_LONG = "FUZZ_EXAMPLES" in os.environ
# These would have the calls after them refused, so they come last, in this order.
SPOILERS = ["POST pauses", "PATCH {course_id}", "POST erasure", "DELETE {member_id}", "DELETE {course_id}"]
SPOILERS += ["POST deletion", "PUT deletion", "DELETE me"]
# Text that has a grammar of its own, which the schema cannot give.
PLAUSIBLE = {
    "addresses": "{} <ada@north.example>",
    "plan": "class",
    "question": "Is the kiln hot? {}",
    "source": "{}.md",
    "content": "The kiln is hot. {}",
    "query": "What is the kiln called? {}",
    "as_member": "lena@north.example",
}
# What Python takes and PostgreSQL or the calendar may not. A long run puts each in every field.
AWKWARD = ["a\0b", "\ud800", 10**30, -1, "9999-12-31T23:59:59-12:00", "0001-01-01", None, ["\0"], [None], {"\0": 1}]


def in_order(operations):
    """Read, change, and delete from the leaves inwards. A long run also reads what the changes left."""

    def stage(operation):
        if (name := f"{operation.method.upper()} {operation.path.rpartition('/')[2]}") in SPOILERS:
            return 3, SPOILERS.index(name)
        return (2, -operation.path.count("/")) if operation.method == "delete" else (int(operation.method != "get"), 0)

    stages = [[each for each in sorted(operations, key=stage) if stage(each)[0] == number] for number in range(4)]
    return [*stages[0], *stages[1], *(stages[0] if IS_LONG else []), *stages[2], *stages[3]]


def aim(case, real):
    """Made-up ids would never get past a 404."""
    case.path_parameters = {name: str(real[name]) for name in case.path_parameters or ()}
    if isinstance(body := case.body, dict):
        body |= {name: str(real[name]) for name in body.keys() & real.keys()}
        body |= {name: form.format(body[name]) for name, form in PLAUSIBLE.items() if isinstance(body.get(name), str)}
        if body.keys() & {"content", "addresses"}:
            body.pop("file", None)


def fields_of(described, document):
    name = described.get("allOf", [described])[0].get("$ref", "").rpartition("/")[2]
    return document["components"]["schemas"].get(name, {}).get("properties", {})


def awkward_cases(operation, accepted, document):
    content = operation.definition.raw.get("requestBody", {}).get("content", {}).get("application/json", {})
    path = accepted.path_parameters
    like = partial(operation.Case, path_parameters=path, body=accepted.body, media_type=accepted.media_type)
    as_json = partial(like, media_type="application/json")
    body = accepted.body if isinstance(accepted.body, dict) and accepted.media_type == "application/json" else {}
    for value in AWKWARD:
        yield from [as_json(body=value)] if content else []
        for field, described in fields_of(content.get("schema", {}), document).items():
            for sent in (value, *({inner: value} for inner in fields_of(described, document))):
                yield as_json(body=body | {field: sent})
        if isinstance(value, str | int) and value != "\ud800":
            yield from (like(query={parameter.name: value}) for parameter in operation.query)
            for name in path.keys() & {"doc_id", "number", "position", "ask_id"}:
                yield like(path_parameters=path | {name: quote(str(value))})


def refuse(host, port, *, tls):
    raise AddressRefused("Made-up addresses are not called.")


def test_no_input_gives_a_server_error_or_a_reply_outside_the_schema(school, server, anthropic, customer, monkeypatch):
    import schemathesis
    from schemathesis.checks import not_a_server_error
    from schemathesis.core.failures import FailureGroup
    from schemathesis.specs.openapi import checks

    monkeypatch.setattr("accounts.outbound.connect", refuse)
    real, session = belongings_of(school) | {"member_id": school.visitor.id}, requests.Session()
    session.trust_env = False
    keys = [school.key(member) for member in (school.owner, school.learner)]
    document = session.get(f"{server}/api/v1/schema").json()
    schema = schemathesis.openapi.from_dict(document)
    schema.config.generation.update(with_security_parameters=False)
    operations = [result.ok() for result in schema.get_all_operations()]
    wanted = [not_a_server_error, checks.status_code_conformance, checks.content_type_conformance]
    wanted += [checks.response_headers_conformance, checks.response_schema_conformance]
    faults, answered = {}, defaultdict(list)

    def send(case):
        """As the owner and, where that finds nothing, as the learner whose conversation it is."""
        for key in keys:
            reply = case.call(server, session, {"Authorization": f"Bearer {key}"}, allow_redirects=False, timeout=120)
            answered[case.operation.label].append((reply.status_code, case))
            try:
                case.validate_response(reply, checks=wanted)
            except FailureGroup as group:
                for fault in group.exceptions:
                    faults.setdefault(f"{case.operation.label}: {fault.title}", f"{fault.message:.400} {case!r:.600}")
            if reply.status_code not in (403, 404):
                break

    def send_aimed(case):
        aim(case, real)
        send(case)

    quick = settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
    for operation in in_order(operations):
        valid, invalid = (operation.as_strategy(mode) for mode in schemathesis.GenerationMode)
        quick(given(case=valid | invalid)(send_aimed))()
        if IS_LONG:
            _, best = min(
                answered[operation.label], key=lambda each: (each[1].media_type != "application/json", each[0])
            )
            for case in awkward_cases(operation, best, document):
                send(case)

    seen = {label: {status for status, _ in each} for label, each in answered.items()}
    assert faults == {}
    reached = [label for label, statuses in seen.items() if min(statuses) < 300]
    assert len(reached) > 0.6 * len(operations), "Most calls were refused, so this showed little"
