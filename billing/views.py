from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from billing.payments import webhooks
from billing.payments.checkout import require_billing


@login_not_required
@csrf_exempt
@require_POST
def webhook(request: HttpRequest) -> HttpResponse:
    require_billing()
    webhooks.receive(request.body, request.headers.get("Stripe-Signature"))
    return JsonResponse({"received": True})
