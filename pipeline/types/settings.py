"""Everything that a user can configure. docs/settings.md describes each key."""

from collections.abc import Iterable
from decimal import Decimal
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, HttpUrl, NonNegativeFloat, PositiveFloat, PositiveInt, SecretStr
from pydantic_settings import BaseSettings, SettingsConfigDict

from pagemill.pipeline.types.errors import UsageError
from pagemill.pipeline.types.user_files import Listed, Strict, load_yaml, validated

DEFAULT_TENANT = "default"


class Limits(Strict):
    file_bytes: PositiveInt = 2 * 1024**3
    pages: PositiveInt = 20_000
    page_pixels: PositiveInt = 400_000_000
    page_seconds: PositiveFloat = 120
    unpacked_bytes: PositiveInt = 4 * 1024**3
    unpacked_files: PositiveInt = 10_000
    nesting: PositiveInt = 5
    outage_seconds: PositiveFloat = 600  # how long a store that does not answer is waited for


class Vision(Strict):
    enabled: bool = False
    url: HttpUrl | None = None
    seconds: PositiveFloat = 300


class LanguageModel(Strict):
    """With a `url`, `model` names a model at that endpoint; without, a Hugging Face model or a folder to run here."""

    enabled: bool = False
    model: str = "Qwen/Qwen3-4B-Instruct-2507"
    url: HttpUrl | None = None
    api_key: SecretStr | None = None
    context_tokens: int = Field(default=2000, ge=100)
    answer_tokens: int = Field(default=2000, ge=20)  # a model's reasoning counts too
    temperature: float | None = Field(default=None, ge=0, le=2)
    reasoning_effort: str | None = None
    seconds: PositiveFloat = 60
    concurrency: PositiveInt = 4
    retries: int = Field(default=2, ge=0)


Percent = Annotated[Decimal, BeforeValidator(lambda given: str(given).strip(" %").replace(",", ".")), Field(ge=0)]


class OrderTolerance(Strict):
    """By how much invoices may exceed their order. In all, that is `amount_percent` of it, up to `amount_limit`."""

    amount_percent: Percent = Decimal(2)
    amount_limit: Decimal = Field(default=Decimal(100), ge=0)  # in the order's currency
    price_percent: Percent = Decimal(2)
    quantity_percent: Percent = Decimal(0)


class Policy(Strict):
    """When a record is accepted. `required` and `critical` replace the schema's own lists."""

    max_error: float | None = Field(default=None, ge=0, le=1)
    required: tuple[str, ...] | None = None
    critical: tuple[str, ...] | None = None
    audit_share: float = Field(default=0.02, ge=0, le=1)
    review_above: Listed[str] = ()
    order_tolerance: OrderTolerance = OrderTolerance()


class Urgency(Strict):
    """A record is in the review queue's top band from this amount, or with a deadline this near."""

    amount: PositiveFloat = 10_000
    days: PositiveInt = 7
    hours: PositiveFloat = 4  # that it may wait there


class Prices(Strict):
    """In any one currency."""

    core_hour: NonNegativeFloat = 0.04
    gpu_hour: NonNegativeFloat = 4
    reviewer_hour: NonNegativeFloat = 40
    review_minutes: NonNegativeFloat = 2


class Rates(Strict):
    """Seconds of one core, for a page unless it says otherwise. `pagemill plan --sample` measures your own."""

    intake: NonNegativeFloat = 0.003  # for a file
    native: PositiveFloat = 0.0043
    ocr: PositiveFloat = 0.13
    careful: NonNegativeFloat = 0.016  # for a scanned page, on average
    vision: NonNegativeFloat = 0
    extraction: NonNegativeFloat = 0.006
    driver: PositiveFloat = 0.00004
    publishing: NonNegativeFloat = 0.0004  # of the driver, for a file
    catalog: NonNegativeFloat = 0.00075  # of the database, while the driver waits
    gpu: PositiveFloat = 0.0025  # of one GPU for a scanned page: an aim, not a measurement
    gpu_feeding: PositiveFloat = 0.04  # and of a core beside it
    start: NonNegativeFloat = 1.5  # for a job's workers, whatever its size


class Tenant(Strict):
    """`upload_from` are the folders and S3 prefixes that its upload references may name."""

    name: str
    upload_from: Listed[str] = ()
    vendors: Path | None = None
    orders: Path | None = None
    passwords: tuple[SecretStr, ...] = ()


class Service(Strict):
    queue: PositiveInt = 2_000  # of one tenant's uploads that may wait
    stall_seconds: PositiveFloat = 30  # that a request's body may keep the service waiting
    schemas: Listed[Path] = ()
    retention_days: PositiveInt | None = None


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="PAGEMILL_", env_nested_delimiter="__", frozen=True, extra="forbid", hide_input_in_errors=True
    )

    limits: Limits = Limits()
    passwords: tuple[SecretStr, ...] = ()
    careful_weights: str | None = None
    ocr_runtime: Literal["auto", "onnx", "torch"] = "auto"
    vision: Vision = Vision()
    language_model: LanguageModel = LanguageModel()
    policy: Policy = Policy()
    vendors: Path | None = None
    orders: Path | None = None
    urgency: Urgency = Urgency()
    claim_minutes: PositiveFloat = Field(default=5, le=1440)
    rates: Rates = Rates()
    prices: Prices = Prices()
    service: Service = Service()
    tenants: tuple[Tenant, ...] = ()
    catalog: SecretStr | None = None

    @classmethod
    def load(cls, path: Path | None = None) -> "Settings":
        """The file's settings, then the environment's, then the defaults."""
        return load_yaml(path, cls) if path else validated(cls, {}, "The PAGEMILL_ environment variables")

    def tenant(self, name: str) -> Tenant:
        """The top-level lists and `passwords` are the default tenant's, unless `for_tenant` gave them away."""
        return self._with_top_level(name) if name == DEFAULT_TENANT else self._listed(name)

    def for_tenant(self, name: str) -> "Settings":
        """For a command that runs for one tenant. Nothing of any other tenant is left in them."""
        tenants = (self._with_top_level(name),)
        return self.model_copy(update={"tenants": tenants, "vendors": None, "orders": None, "passwords": ()})

    def _listed(self, name: str) -> Tenant:
        for tenant in self.tenants:
            if tenant.name == name:
                return tenant
        return Tenant(name=name)

    def _with_top_level(self, name: str) -> Tenant:
        tenant = self._listed(name)
        vendors = tenant.vendors or self.vendors
        orders = tenant.orders or self.orders
        passwords = tenant.passwords + self.passwords
        return tenant.model_copy(update={"vendors": vendors, "orders": orders, "passwords": passwords})

    def with_passwords(self, passwords: Iterable[str]) -> "Settings":
        return self.model_copy(update={"passwords": (*self.passwords, *map(SecretStr, passwords))})

    def check_installed(self) -> None:
        """Refuse at once what would otherwise fail on every page."""
        if self.vision.enabled:
            _require("surya", extra="surya")
        if self.language_model.enabled and not self.language_model.url:
            _require("llguidance", extra="llm")
        if self.ocr_runtime == "torch":
            _require("torch", extra="gpu")
        if self.careful_weights:
            _check_weights(self.careful_weights)


def _require(module: str, extra: str) -> None:
    if not find_spec(module):
        raise UsageError("missing_extra", f"These settings need `{module}`. Install pagemill's `{extra}` extra.")


def _check_weights(folder_or_repository: str) -> None:
    from pagemill.models.ocr.careful import weight_files

    if not Path(folder_or_repository).is_dir():
        _require("huggingface_hub", extra="llm")
    try:
        weight_files(folder_or_repository)
    except (OSError, ValueError) as error:
        raise UsageError("bad_weights", f"careful_weights cannot be loaded: {error}") from error
