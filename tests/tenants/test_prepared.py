from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from accounts.models import Member
from tenants.context import enter
from tenants.prepared import prepared


def test_one_prepared_query_serves_every_organization_and_thread_its_own_rows(school, other_school):
    with_role = prepared(lambda role: Member.objects.filter(role=role, is_active=True).order_by("id"))
    cases = [(each.organization, role) for each in (school, other_school) for role in ("owner", "learner", "' OR ''='")]

    def both_ways(case):
        with enter(case[0]):
            rows = with_role(case[1]), list(Member.objects.filter(role=case[1], is_active=True).order_by("id"))
        connection.close()
        return rows

    with ThreadPoolExecutor(6) as threads:
        results = list(threads.map(both_ways, cases * 20))

    assert [fast for fast, _ in results] == [plain for _, plain in results]
    assert len({member for fast, _ in results for member in fast}) >= 4
