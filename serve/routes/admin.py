"""Tokens and metrics."""

from collections.abc import Iterator

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector
from pydantic import BaseModel

from pagemill.pipeline.store import tokens
from pagemill.pipeline.store.statistics import count_by_status
from pagemill.serve.access import Admin, AdminOrOperator, Caller, Reader
from pagemill.serve.uploads import Short

router = APIRouter(tags=["service"])


class NewToken(BaseModel):
    role: tokens.TenantRole
    name: Short = ""


class MadeToken(tokens.Token):
    token: str


@router.get("/me")
async def get_own_token(caller: Reader) -> tokens.Token:
    """The caller's tenant and role."""
    return caller.token


@router.get("/tokens")
def list_tokens(caller: Admin) -> list[tokens.Token]:
    """This tenant's tokens."""
    return tokens.list_tokens(caller.storage, tenant=caller.tenant)


@router.post("/tokens", status_code=201)
def create_token(caller: Admin, wanted: NewToken) -> MadeToken:
    """Make a token for this tenant. It cannot be shown again."""
    secret = tokens.create_token(caller.storage, caller.tenant, wanted.role, wanted.name)
    return MadeToken(**dict(tokens.token_for(caller.storage, secret) or {}), token=secret)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(caller: Admin, token_id: str) -> None:
    """Stop a token from working, at once."""
    tokens.revoke_token(caller.storage, token_id, tenant=caller.tenant)


@router.get("/metrics", response_class=Response)
def get_metrics(caller: AdminOrOperator, request: Request) -> Response:
    """For Prometheus. An admin gets the tenant's own counts, and an operator those of the whole service."""
    metrics = request.app.state.metrics.registry if caller.token.role == "operator" else _TenantMetrics(caller)
    return Response(generate_latest(metrics), media_type=CONTENT_TYPE_LATEST)


class _TenantMetrics(Collector):
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def collect(self) -> Iterator[Metric]:
        records = GaugeMetricFamily("pagemill_stored_records", "This tenant's records.", labels=["status"])
        for status, count in count_by_status(self._caller).items():
            records.add_metric([status], count)
        yield records
        with self._caller.reading() as tx:
            waiting = tx.queue.count_waiting(self._caller.service.dispatcher.job_id, tenant=self._caller.tenant)
        yield GaugeMetricFamily("pagemill_waiting_uploads", "This tenant's uploads with no record yet.", waiting)
