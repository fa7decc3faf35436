"""The only errors that a reader lets out. Their messages are written for the person who chose the file."""


class WorldFileError(Exception):
    """The file cannot be read."""


class LimitError(WorldFileError):
    """The file is past one of the stated limits."""


def damaged(cause: str) -> WorldFileError:
    return WorldFileError(f"The file is damaged: {cause}. Save it again and upload the new copy.")


def cut_short() -> WorldFileError:
    return WorldFileError(
        "The file is truncated: it ends too early. Copy it again and upload the whole file."
    )


def too_large(what: str, limit: str) -> LimitError:
    return LimitError(f"{what}: the limit is {limit}. Import only the part of the build around your gates.")
