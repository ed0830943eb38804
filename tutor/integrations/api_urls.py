from django.urls import path

from tutor.integrations.lti import api
from tutor.integrations.mcp.endpoint import Mcp

urlpatterns = [
    path("courses/<uuid:course_id>/mcp", Mcp.as_view()),
    path("lms/tool", api.ToolAddresses.as_view()),
    path("lms/platforms", api.PlatformList.as_view()),
    path("lms/platforms/<uuid:platform_id>", api.PlatformDetail.as_view()),
    path("lms/platforms/<uuid:platform_id>/courses", api.LmsCourseList.as_view()),
    path("lms/platforms/<uuid:platform_id>/courses/<uuid:lms_course_id>", api.LmsCourseDetail.as_view()),
    path("lms/platforms/<uuid:platform_id>/barred", api.BarredList.as_view()),
    path("lms/platforms/<uuid:platform_id>/barred/<uuid:barred_id>", api.BarredDetail.as_view()),
]
