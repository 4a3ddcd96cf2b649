import bcrypt

COST = 10


def hash_of(password: str) -> str:
    return bcrypt.hashpw(password.encode(), bcrypt.gensalt(COST)).decode()


def matches(password: str, password_hash: str | None) -> bool:
    if password_hash is None:
        hash_of(password)  # Takes as long as a real check, so the delay does not tell which names exist.
        return False
    return bcrypt.checkpw(password.encode(), password_hash.encode())
