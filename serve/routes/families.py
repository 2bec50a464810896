"""An agreement with its amendments and exhibits, and the terms that are in force."""

from datetime import date
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel

from pagemill.pipeline.jobs import membership
from pagemill.pipeline.jobs.families import terms_in_force
from pagemill.pipeline.store.families import FamilyLink
from pagemill.pipeline.types.terms import TermsInForce
from pagemill.serve.access import Reader, Reviewer, Submitter

router = APIRouter(tags=["families"])


class Membership(BaseModel):
    relation: Literal["amends", "attached_to"]


@router.get("/documents/{document_id}/family")
def get_family(caller: Reader, document_id: str, as_of: date | None = None) -> TermsInForce:
    """Its members, its next deadline, and each term in force with its source. An amendment gives its agreement's."""
    return terms_in_force(caller, caller.record(caller.version(document_id)), as_of)


@router.put("/documents/{document_id}/family/{member_id}", status_code=204)
def link_member(caller: Submitter, document_id: str, member_id: str, wanted: Membership) -> None:
    """Declare a stored document an amendment, which applies at once, or an exhibit, which brings a new revision."""
    dispatcher = caller.service.dispatcher
    membership.link(caller, FamilyLink(member_id, wanted.relation, document_id), dispatcher.job_id)
    dispatcher.wake()


@router.delete("/documents/{document_id}/family/{member_id}", status_code=204)
def unlink_member(caller: Reviewer, document_id: str, member_id: str) -> None:
    """The document stays in the store. What the agreement took from it leaves all of the agreement's revisions."""
    dispatcher = caller.service.dispatcher
    membership.unlink(caller, document_id, member_id, dispatcher.job_id)
    dispatcher.wake()
