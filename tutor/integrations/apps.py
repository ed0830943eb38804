from django.apps import AppConfig


class IntegrationsConfig(AppConfig):
    name = "tutor.integrations"

    def ready(self) -> None:
        from accounts.credentials import access_ended
        from tutor.integrations.lti.identities import end_identities

        access_ended.connect(end_identities)
