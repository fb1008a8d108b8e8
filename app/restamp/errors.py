class UserError(Exception):
    """Something the user can put right. The message is one line that says how."""

    exit_code = 1


class UsageError(UserError):
    exit_code = 2


class TimedOutError(UserError):
    exit_code = 3


class ApiError(Exception):
    """A failed API request. `status` is 0 if no reply came. The message is safe to log."""

    def __init__(self, status: int, message: str, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after


class TooManyKeysError(ApiError):
    """A read that restamp refuses for the limit on keys. It is retried like any failed read."""

    def __init__(self, message: str) -> None:
        super().__init__(507, message)


class SuppressStatus:
    """`contextlib.suppress` for an ApiError with one of these HTTP statuses."""

    def __init__(self, *statuses: int) -> None:
        self._statuses = statuses

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _trace: object) -> bool:
        return isinstance(error, ApiError) and error.status in self._statuses
