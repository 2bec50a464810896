"""Tokens and metrics."""

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from pagemill.pipeline.store import tokens
from pagemill.serve.access import Admin, Reader
from pagemill.serve.uploads import Short

router = APIRouter(tags=["service"])


class NewToken(BaseModel):
    role: tokens.Role
    name: Short = ""


@router.get("/me")
async def get_own_token(caller: Reader) -> tokens.Token:
    """The caller's tenant and role."""
    return caller.token


@router.get("/tokens")
def list_tokens(caller: Admin) -> list[tokens.Token]:
    """This tenant's tokens."""
    return tokens.list_tokens(caller.storage, tenant=caller.tenant)


@router.post("/tokens", status_code=201)
def create_token(caller: Admin, wanted: NewToken) -> dict[str, str]:
    """Make a token for this tenant. It cannot be shown again."""
    return {"token": tokens.create_token(caller.storage, caller.tenant, wanted.role, wanted.name)}


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(caller: Admin, token_id: str) -> None:
    """Stop a token from working, at once."""
    tokens.revoke_token(caller.storage, token_id, tenant=caller.tenant)


@router.get("/metrics", response_class=Response)
def get_metrics(caller: Admin, request: Request) -> Response:
    """For Prometheus."""
    return Response(generate_latest(request.app.state.metrics.registry), media_type=CONTENT_TYPE_LATEST)
