from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "tutor.people"

    def ready(self) -> None:
        from accounts.credentials import address_confirmed
        from tutor.people.accepting import take_up_invitations

        address_confirmed.connect(take_up_invitations)
