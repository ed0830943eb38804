from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "tutor.people"

    def ready(self) -> None:
        from accounts.credentials import address_confirmed
        from accounts.mail import mail_announced
        from tutor.people.accepting import take_up_invitations
        from tutor.people.mail_limit import count_mail

        address_confirmed.connect(take_up_invitations)
        mail_announced.connect(count_mail)
