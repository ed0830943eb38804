import jwt

from accounts.models import AuditEntry
from tests.fakes.lms import CLIENT_ID
from tests.integrations.launching import PLATFORMS, STUDENT, connect, launch, register, roles_of, signed_in_by
from tutor.integrations.lti.products import usual_addresses


def test_a_registration_is_checked(school, lms, settings):
    def fault(**changes):
        return [error["field"] for error in register(school, lms, **changes).json()["errors"]]

    assert fault(key_set_url=f"{lms.url}/nothing") == ["key_set_url"]
    assert fault(key_set_url=f"{lms.url}/course?frame=x") == ["key_set_url"]
    assert fault(product="other") == ["auth_url"]
    saved = register(school, lms, issuer=f"{lms.url}/").json()
    assert saved["auth_url"] == f"{lms.url}/mod/lti/auth.php"
    assert fault() == ["client_id"]
    assert "not set up" in launch(school, lms, STUDENT).text
    moved = school.api(school.owner).patch(f"{PLATFORMS}/{saved['id']}", {"issuer": f"{lms.url}/other"})
    assert "cannot change" in moved.json()["detail"]

    settings.OUTBOUND_NETWORKS, fetches = [], lms.key_fetches
    assert "not a public https address" in register(school, lms, client_id="2").json()["detail"]
    assert lms.key_fetches == fetches


def test_hosted_canvas_keeps_its_endpoints_apart_from_its_issuer():
    usual = usual_addresses("canvas", "https://canvas.instructure.com")
    assert usual["key_set_url"] == "https://sso.canvaslms.com/api/lti/security/jwks"


def test_only_admins_register(school, lms):
    body = {"product": "moodle", "issuer": lms.url, "client_id": CLIENT_ID}
    assert school.api(school.instructor).post(PLATFORMS, body).status_code == 403
    assert school.client(school.instructor).post("/settings/lms/new?product=moodle", body).status_code == 403
    assert lms.key_fetches == 0


def test_an_lms_can_read_our_key_and_configuration(school):
    canvas = school.client().get("/lti/canvas.json").json()
    keys = school.client().get(canvas["public_jwk_url"]).json()
    assert canvas["oidc_initiation_url"] == f"{school.url}/lti/login"
    assert jwt.PyJWKSet.from_dict(keys).keys[0].key.key_size == 2048
    assert "d" not in keys["keys"][0]
    assert school.client().get("/lti/keys").json() == keys


def test_an_admin_connects_a_course_that_is_already_here(school, lms):
    admin, courses = school.api(school.owner), f"{PLATFORMS}/{register(school, lms).json()['id']}/courses"
    launch(school, lms, STUDENT)
    (waiting,) = admin.get(courses).json()["results"]
    assert (waiting["title"], waiting["course_id"]) == ("Glassblowing 210", None)

    assert admin.put(f"{courses}/{waiting['id']}", {"course_id": school.course.id}).status_code == 200
    assert roles_of(signed_in_by(launch(school, lms, STUDENT))) == {"Pottery 101": "learner"}


def test_removing_an_lms_signs_its_people_out(school, lms):
    platform = connect(school, lms)
    launched, other = launch(school, lms, STUDENT).client, school.client(school.learner)

    assert school.api(school.owner).delete(f"{PLATFORMS}/{platform.id}").status_code == 204

    assert (launched.get("/courses").status_code, other.get("/courses").status_code) == (302, 200)
    assert school.client().get(lms.login_address(school, STUDENT)).status_code == 403
    actions = AuditEntry.objects.filter(action__contains="lms").order_by("id").values_list("action", flat=True)
    assert list(actions) == ["lms.registered", "member.lms_linked", "lms.removed"]


def test_pasted_ids_are_checked_and_a_final_slash_is_no_other_issuer(school, lms):
    for changes in ({"client_id": f"{CLIENT_ID}\u200b"}, {"deployment_ids": ["\ufeff1"]}):
        assert "Type it again" in register(school, lms, **changes).text
    form = {"issuer": lms.url, "client_id": CLIENT_ID, "deployment_ids": "1\u200b"}
    assert "Type it again" in school.client(school.owner).post("/settings/lms/new?product=moodle", form).text
    address = f"{PLATFORMS}/{register(school, lms).json()['id']}"
    assert school.api(school.owner).patch(address, {"issuer": f"{lms.url}/"}).status_code == 200
