from django.urls import include, path

from tutor.integrations.lti import launch_views, settings_views

app_name = "lti"

of_platform = [
    path("settings", settings_views.platform_settings, name="platform"),
    path("remove", settings_views.remove, name="remove"),
    path("courses", settings_views.lms_course_list, name="courses"),
    path("courses/<uuid:lms_course_id>", settings_views.connect, name="connect"),
    path("barred/<uuid:barred_id>/lift", settings_views.lift_bar, name="lift_bar"),
]

urlpatterns = [
    path("lti/login", launch_views.login, name="login"),
    path("lti/launch", launch_views.launch, name="launch"),
    path("lti/enter", launch_views.enter, name="enter"),
    path("lti/set-up/<uuid:lms_course_id>", launch_views.set_up, name="set_up"),
    path("lti/keys", launch_views.keys, name="keys"),
    path("lti/canvas.json", launch_views.canvas, name="canvas"),
    path("settings/lms", settings_views.platform_list, name="platforms"),
    path("settings/lms/new", settings_views.register, name="register"),
    path("settings/lms/<uuid:platform_id>/", include(of_platform)),
]
