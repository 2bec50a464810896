"""Passwords and vendor lists belong to one tenant."""

import pymupdf
import pytest

from examples.billing import Invoice
from pagemill import Settings, Store
from pagemill.pipeline.jobs.tasks import Admit, Read, WorkerConfig
from pagemill.pipeline.types.errors import UnreadableError
from pagemill.serve.hosting import ModelWorker
from pagemill.serve.pictures import Pictures
from tests.documents import EXAMPLES, codes
from tests.stores import catalog_of, ingest

VENDORS = EXAMPLES / "vendors.csv"
SETTINGS = Settings(passwords=["secret"], vendors=VENDORS, tenants=[{"name": "acme", "passwords": ["secret", "b"]}])


@pytest.fixture
def locked(tmp_path):
    Invoice(1, "es").pdf().save(
        path := tmp_path / "locked.pdf", encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="secret"
    )
    return path


def test_the_services_own_vendor_list_is_the_default_tenants(store):
    config = WorkerConfig.of(str(store), SETTINGS)

    assert [bool(config.vendors(tenant)) for tenant in ("default", "acme", "other")] == [True, False, False]


def test_a_password_opens_only_its_own_tenants_files(store, locked):
    store.mkdir()
    host, tenants = ModelWorker(WorkerConfig.of(str(store), SETTINGS)), ["default", "other", "acme", "other"]
    admitted = [one.result for one in host.run([Admit(0, locked.as_uri(), tenant) for tenant in tenants])]
    read = [one.result for one in host.run([Read(admitted[0].document, (1,), False, tenant) for tenant in tenants])]
    words = [host.words(locked.read_bytes(), 1, tenant) for tenant in tenants]
    host.readers.close()

    assert [one.rejection and one.rejection.code for one in admitted] == [None, "password_needed"] * 2
    assert [one.pages[0].status for one in read] == ["read", "failed"] * 2
    assert [isinstance(one, UnreadableError) for one in words] == [False, True] * 2


def test_a_page_is_drawn_only_with_its_own_tenants_password(store, locked):
    for tenant in ("acme", "other"):
        ingest(locked, store, tenant=tenant, settings=SETTINGS)
    pictures = Pictures(SETTINGS)
    own, other = catalog_of(store, "acme"), catalog_of(store, "other")

    assert pictures.page(own, own.find(locked.name), 1, dpi=72, box=None)
    with pytest.raises(UnreadableError, match="password"):
        pictures.page(other, other.find(locked.name), 1, dpi=72, box=None)
    pictures.readers.close()


def test_a_commands_password_and_vendor_list_serve_the_tenant_that_it_runs_for(store, locked, command):
    done = command("ingest", locked, "--store", store, "--tenant", "acme", "--vendors", VENDORS, "--password", "secret")

    assert done.returncode == 0
    assert "unknown_vendor" in codes(Store(store, "acme").record(locked.name))
    assert Store(store, "acme", Settings(passwords=["secret"])).picture(locked.name).width > 0
