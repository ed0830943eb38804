from django.urls import path

from tutor.practice.api import bank, learning

urlpatterns = [
    path("courses/<uuid:course_id>/practice", learning.PracticeRecord.as_view()),
    path("courses/<uuid:course_id>/practice/rounds", learning.RoundList.as_view()),
    path("courses/<uuid:course_id>/practice/rounds/<uuid:round_id>", learning.RoundDetail.as_view()),
    path(
        "courses/<uuid:course_id>/practice/rounds/<uuid:round_id>/steps/<int:position>", learning.StepDetail.as_view()
    ),
    path("courses/<uuid:course_id>/practice/items", bank.ItemList.as_view()),
    path("courses/<uuid:course_id>/practice/items/<uuid:item_id>", bank.ItemDetail.as_view()),
]
