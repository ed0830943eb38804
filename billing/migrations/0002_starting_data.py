"""Starting rows for the model table, the plans and the packs. From then on they are the operator's to change."""

from decimal import Decimal

from django.apps.registry import Apps
from django.db import migrations

# Id; input, output and cache-read price; least cacheable tokens; thinking and effort to send. Where published
# figures disagree or are missing, the dearer price and the larger minimum are taken.
MODELS = [
    ("claude-opus-5-6", "4", "20", "0.20", 1024, "", "low"),
    ("claude-sonnet-5-6", "2", "10", "0.10", 1024, "", "low"),
    ("claude-haiku-5-5", "0.10", "0.50", "0.01", 512, "disabled", ""),
    ("claude-opus-5-5", "4", "20", "0.20", 512, "", "low"),
    ("claude-sonnet-5-5", "2", "10", "0.20", 512, "between_tools", "low"),
    ("claude-opus-5", "5", "25", "0.50", 512, "disabled", "low"),
    ("claude-sonnet-5", "2", "10", "0.20", 1024, "disabled", "low"),
    ("claude-haiku-4-5", "1", "5", "0.10", 4096, "", ""),
    ("claude-fable-5-2", "8", "40", "0.80", 1024, "", "low"),
    ("local", "0", "0", "0", None, "", ""),
]
EXCEPTIONS = {
    "local": {
        "context_tokens": 8192,
        "max_output_tokens": 4096,
        "supports_region": False,
        "thinking_tokens": 0,
        "native_citations": False,
        "structured_output": False,
    },
    "claude-haiku-5-5": {"long_prompt_tokens": 100_000, "long_prompt_factor": 5},
    "claude-haiku-4-5": {
        "context_tokens": 200_000,
        "max_output_tokens": 64_000,
        "supports_region": False,
        "thinking_tokens": 0,
    },
}
PLAN_FIELDS = (
    "slug",
    "name",
    "description",
    "monthly_questions",
    "learners",
    "stored_pages",
    "monthly_budget",
    "monthly_price",
    "yearly_price",
)
PLANS = [
    ("trial", "Trial", "Try it with one class.", 200, 50, 1000, 5, None, None),
    ("class", "Class", "For one teacher and their courses.", 1500, 100, 5000, 35, 49, 490),
    ("department", "Department", "For a team that teaches together.", 8000, 600, 30_000, 180, 249, 2490),
    ("campus", "Campus", "For a whole school.", 35_000, 3000, 150_000, 750, 999, 9990),
]


def add_rows(apps: Apps, schema_editor: object) -> None:
    for name, input_price, output_price, read_price, cacheable, thinking, effort in MODELS:
        fields = {
            "input_price": input_price,
            "output_price": output_price,
            "cache_read_price": read_price,
            "cache_write_5m_price": Decimal(input_price) * Decimal("1.25"),
            "cache_write_1h_price": Decimal(input_price) * 2,
            "context_tokens": 1_000_000,
            "max_output_tokens": 128_000,
            "min_cacheable_tokens": cacheable,
            "supports_region": True,
            "thinking": thinking,
            "effort": effort,
            "thinking_tokens": 0 if thinking == "disabled" else 4000,
        }
        apps.get_model("billing", "LanguageModel").objects.create(id=name, **fields | EXCEPTIONS.get(name, {}))
    for plan in PLANS:
        apps.get_model("billing", "Plan").objects.create(**dict(zip(PLAN_FIELDS, plan, strict=True)))
    apps.get_model("billing", "Pack").objects.create(slug="thousand", questions=1000, budget=25, price=39)


class Migration(migrations.Migration):
    dependencies = [("billing", "0001_initial")]
    operations = [migrations.RunPython(add_rows, migrations.RunPython.noop)]
