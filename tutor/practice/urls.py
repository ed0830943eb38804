from django.urls import path

from tutor.practice.views import bank, learning

app_name = "practice"

urlpatterns = [
    path("courses/<uuid:course_id>/practice", learning.overview, name="overview"),
    path("courses/<uuid:course_id>/practice/forget", learning.forget, name="forget"),
    path("courses/<uuid:course_id>/practice/<uuid:round_id>", learning.round_page, name="round"),
    path("courses/<uuid:course_id>/practice/<uuid:round_id>/<int:position>", learning.step_page, name="step"),
    path("courses/<uuid:course_id>/teaching/items", bank.item_list, name="items"),
    path("courses/<uuid:course_id>/teaching/items/<uuid:item_id>", bank.item_page, name="item"),
    path("courses/<uuid:course_id>/teaching/items/<uuid:item_id>/retire", bank.retire, name="retire"),
]
