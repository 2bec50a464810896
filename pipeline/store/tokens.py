"""Access tokens. Only a hash of each is kept."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import Literal, get_args

from sqlalchemy import select

from pagemill.pipeline.store.database import Storage
from pagemill.pipeline.store.sql import writing
from pagemill.pipeline.store.tables import tokens
from pagemill.pipeline.types.errors import NotFoundError
from pagemill.pipeline.types.record import Frozen

TenantRole = Literal["reader", "submitter", "reviewer", "admin"]  # each may do all that those before it may
Role = Literal[TenantRole, "operator"]  # an operator is of no tenant, and may only read the whole service's metrics


class Token(Frozen):
    token_id: str
    tenant: str
    role: Role
    name: str
    created_at: datetime
    revoked_at: datetime | None = None

    def has_role(self, role: Role) -> bool:
        if "operator" in (self.role, role):
            return self.role == role
        return get_args(Role).index(self.role) >= get_args(Role).index(role)


def _digest(secret: str) -> str:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(storage: Storage, tenant: str, role: Role, name: str = "") -> str:
    tenant = "" if role == "operator" else tenant
    token = Token(token_id=secrets.token_hex(4), tenant=tenant, role=role, name=name, created_at=datetime.now(UTC))
    secret = f"pm_{token.token_id}_{secrets.token_hex(32)}"
    with writing(storage.engine) as connection:
        connection.execute(tokens.insert(), dict(token, digest=_digest(secret)))
    return secret


def token_for(storage: Storage, secret: str) -> Token | None:
    with storage.engine.connect() as connection:
        row = connection.execute(select(tokens).filter_by(digest=_digest(secret), revoked_at=None)).first()
    return Token(**row._asdict()) if row else None


def list_tokens(storage: Storage, **where: str) -> list[Token]:
    with storage.engine.connect() as connection:
        rows = connection.execute(select(tokens).filter_by(**where).order_by(tokens.c.created_at))
        return [Token(**row._asdict()) for row in rows]


def revoke_token(storage: Storage, token: str, **where: str) -> None:
    """By its id, or by the whole token."""
    token_id = token.removeprefix("pm_").partition("_")[0]
    revoke = tokens.update().filter_by(token_id=token_id, **where).values(revoked_at=datetime.now(UTC))
    with writing(storage.engine) as connection:
        if not connection.execute(revoke).rowcount:
            raise NotFoundError("no_token", "There is no such token.")
