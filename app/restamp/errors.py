class UserError(Exception):
    """Something the user can put right. The message is one line that says how."""

    exit_code = 1


class UsageError(UserError):
    exit_code = 2


class TimedOutError(UserError):
    exit_code = 3
