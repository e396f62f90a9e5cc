"""The names that programs may rely on, one a line, so that two releases compare as sets."""

import dataclasses

from django.core.management import get_commands, load_command_class
from drf_spectacular.generators import SchemaGenerator

from ml.presets import PRESETS
from ml.recipes import Recipe


def public_names():
    names = {f"preset {name}" for name in PRESETS}
    names |= {f"setting {setting.name}" for setting in dataclasses.fields(Recipe)}
    return sorted(names | set(_commands()) | set(_api()))


def _commands():
    for name, app in get_commands().items():
        if not app.startswith(("django", "drf")):
            command = load_command_class(app, name)
            for action in command.create_parser("readroom", name)._actions:
                own = [
                    f for f in action.option_strings if f not in command.suppressed_base_arguments
                ]
                for flag in own if action.option_strings else [action.dest]:
                    for choice in action.choices or [""]:
                        yield f"readroom {name} {flag} {choice}".strip()


def _api():
    schema = SchemaGenerator().get_schema(public=True)
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            yield f"{method.upper()} {path}"
            yield f"{method.upper()} {path} is {operation['tags'][0]}.{operation['operationId']}"
            for each in operation.get("parameters", ()):
                if each["in"] == "query":
                    yield f"{method.upper()} {path}?{each['name']}"
    for name, shape in schema["components"]["schemas"].items():
        yield from (f"field {name}.{field}" for field in shape.get("properties", ()))
