"""Put outside values on a record. Every door passes through here, so all refuse alike."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models

from gates import inputs
from gates.errors import Invalid
from gates.models import MinecraftMaterialRef
from gates.models.fields import JSONTextField

T = TypeVar("T")
Values = Mapping[str, Any]
Errors = dict[str, list[str]]
REQUIRED = "This field is required."


def required(values: Values, name: str, read: Callable[[Any], T | None]) -> T:
    """Read one value of a body or a query with a reader of `gates.inputs`."""
    value = optional(values, name, read)
    if value is None:
        raise Invalid(errors={name: REQUIRED})
    return value


def optional(values: Values, name: str, read: Callable[[Any], T]) -> T | None:
    try:
        return None if values.get(name) in (None, "") else read(values[name])
    except ValidationError as error:
        raise Invalid(errors={name: error.messages}) from error


def read_value(field: "models.Field[Any, Any]", value: object) -> Any:
    """Return what a field stores for a value from outside, or raise ValidationError."""
    if isinstance(field, JSONTextField):
        return field.to_python(value)
    if value is None or (isinstance(value, str) and not value.strip()):
        if not field.blank or isinstance(field, models.BooleanField):
            raise ValidationError(REQUIRED)
        return None if field.null or field.is_relation else ""
    if isinstance(field, models.ForeignKey):
        return _read_reference(field.related_model, value)
    if field.choices:
        value = inputs.read_choice(value, (choice for choice, _label in field.flatchoices))
    elif isinstance(field, models.BooleanField):
        value = inputs.read_boolean(value)
    elif isinstance(field, models.IntegerField):
        value = inputs.read_integer(value)
    elif isinstance(field, models.FloatField):
        value = inputs.read_number(value)
    elif isinstance(field, models.DateTimeField):
        value = inputs.read_time(value)
    elif isinstance(field, models.CharField):
        value = inputs.read_text(value)
    try:
        return field.clean(value, None)
    except ValidationError as error:
        # Databases add ranges of their own after the field's, which must not show.
        raise ValidationError(error.messages[0]) from error


def _read_reference(model: Any, value: object) -> Any:
    if isinstance(value, model):
        value = value.pk
    if model is MinecraftMaterialRef:
        lookup: dict[str, object] = {"namespace_key": model.objects.keys_for([value])[0]}
    else:
        lookup = {"pk": inputs.read_integer(value)}
    found = model._default_manager.filter(**lookup).first()
    if found is None:
        raise ValidationError(f"There is no {model._meta.verbose_name} {value}. Choose one that exists.")
    return found


def assign(record: models.Model, values: Values, fields: Collection[str]) -> Errors:
    """Set those of the named fields that `values` holds, and return what was wrong.

    A foreign key may come as `domain` or `domain_id`; its errors are under the latter.
    """
    errors: Errors = {}
    for field in record._meta.concrete_fields:
        key = field.attname if field.attname in values else field.name
        if field.name in fields and key in values:
            try:
                setattr(record, field.name, read_value(field, values[key]))
            except ValidationError as error:
                errors[field.attname] = error.messages
    return errors


def check(record: models.Model, errors: Errors, fields: Collection[str]) -> None:
    """Raise Invalid with `errors`, the named fields that are missing, and what `record.clean` objects to."""
    for field in record._meta.concrete_fields:
        if field.name in fields and not field.blank and getattr(record, field.attname) in (None, ""):
            errors.setdefault(field.attname, [REQUIRED])
    try:
        # A rule that spans fields cannot be judged while one of its records is missing.
        with suppress(models.ObjectDoesNotExist):
            record.clean()
    except ValidationError as error:
        attnames = {field.name: field.attname for field in record._meta.concrete_fields}
        for name, messages in ValidationError(error.update_error_dict({})).message_dict.items():
            errors.setdefault(attnames.get(name, NON_FIELD_ERRORS), messages)
    if errors:
        raise Invalid(errors=errors)
