"""OpenAPI Generator writes a Python client from the served schema, and that client does the main job."""

import importlib
import subprocess
from importlib.resources import files

import pytest

from retrieval import programs
from tests.cast import ROOT_HOST

FACT = "The final critique is on 12 May in Studio B."


def test_a_generated_client_goes_from_upload_to_a_cited_answer(
    school, server, client, anthropic, tmp_path, monkeypatch
):
    (tmp_path / "schema.json").write_bytes(client.get("/api/v1/schema", headers={"host": ROOT_HOST}).content)
    java = programs.install("Java", ["openjdk=21"]) / "bin" / "java"
    generator = [java, "-XX:TieredStopAtLevel=1", "-jar", str(files("openapi_generator_cli") / "openapi-generator.jar")]
    options = ["-g", "python", "-i", str(tmp_path / "schema.json"), "-o", str(tmp_path), "--package-name", "generated"]
    no_extras = "apiTests=false,modelTests=false,apiDocs=false,modelDocs=false"
    subprocess.run([*generator, "generate", *options, "--global-property", no_extras], check=True)
    monkeypatch.syspath_prepend(tmp_path)
    sdk = importlib.import_module("generated")
    api = sdk.ApiClient(sdk.Configuration(host=server, access_token=school.key(school.instructor)))

    course = sdk.CoursesApi(api).create_course(sdk.CourseRequest(title="Glazes"))
    documents = sdk.DocumentsApi(api)
    upload = documents.ingest_document(sdk.IngestRequest(course_id=course.id, source="syllabus.md", content=FACT))
    assert documents.get_ingest_job(upload.ingest_job_id).status == "ready"
    assert [document.source for document in documents.list_documents(course.id).results] == ["syllabus.md"]

    question = {"course_id": course.id, "query": "When is the final critique?"}
    assert sdk.SearchApi(api).search(sdk.SearchRequest(**question)).results[0].text == FACT
    answer = sdk.ChatApi(api).query(sdk.QueryRequest(**question))
    assert (answer.outcome, answer.citations[0].quote) == ("answered", FACT)
    assert sdk.ChatApi(api).list_messages(answer.conversation_id).results[0].message_id == answer.message_id

    documents.delete_document(course.id, upload.doc_id)
    assert sdk.ChatApi(api).query(sdk.QueryRequest(**question)).outcome == "refused"
    with pytest.raises(sdk.ApiException) as refusal:
        documents.get_document(course.id, upload.doc_id)
    assert (refusal.value.status, refusal.value.data.code) == (404, "not_found")
