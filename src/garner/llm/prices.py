"""What tokens cost, by the prices that come with `genai-prices`. Nothing is downloaded."""

from contextlib import suppress
from datetime import datetime
from decimal import ROUND_CEILING, Decimal
from enum import StrEnum
from functools import cache

from garner.llm.replies import Tokens
from garner.llm.settings import Model, Provider

FREE = Decimal("0.000000")


class Pricing(StrEnum):
    LISTED = "listed"
    STATED = "stated"  # by the owner
    UNKNOWN = "unknown"  # and so charged at the dearest known rate
    LOCAL = "local"  # and so free


def cost_of(model: Model, tokens: Tokens, at: datetime) -> tuple[Decimal, Pricing]:
    if model.local:
        return FREE, Pricing.LOCAL
    if model.price:
        return _at_rates(tokens, *(Decimal(str(rate)) / 1_000_000 for rate in model.price)), Pricing.STATED
    # A reseller's own list comes before the maker's.
    return listed_cost(model.name, tokens, at, model.url if model.provider is Provider.OPENAI else "")


def listed_cost(name: str, tokens: Tokens, at: datetime, url: str = "") -> tuple[Decimal, Pricing]:
    from genai_prices import Usage, calc_price

    usage = Usage(
        input_tokens=tokens.input + tokens.cache_write + tokens.cache_read,
        output_tokens=tokens.output,
        cache_write_tokens=tokens.cache_write,
        cache_write_1h_tokens=min(tokens.cache_write_1h, tokens.cache_write),
        cache_read_tokens=tokens.cache_read,
        web_searches=tokens.searches,
    )
    for seller in dict.fromkeys([url or None, None]):
        with suppress(LookupError):
            price = calc_price(usage, name, provider_api_url=seller, genai_request_timestamp=at)
            if price.model_price.input_mtok is not None:  # some are listed without a price
                return _rounded(price.total_price), Pricing.LISTED
    return _at_rates(tokens, *_dearest()), Pricing.UNKNOWN


def _at_rates(tokens: Tokens, rate_in: Decimal, rate_out: Decimal, search: Decimal = Decimal("0.01")) -> Decimal:
    sent = tokens.input + tokens.cache_write + tokens.cache_read
    return _rounded(sent * rate_in + tokens.output * rate_out + tokens.searches * search)


@cache
def _dearest() -> tuple[Decimal, ...]:
    """For one token in, and one out."""
    from genai_prices import Usage
    from genai_prices.data_snapshot import get_snapshot

    one_each = Usage(input_tokens=1, output_tokens=1)
    prices = [model.calc_price(one_each, seller) for seller in get_snapshot().providers for model in seller.models]
    return max(price.input_price for price in prices), max(price.output_price for price in prices)


def _rounded(cost: Decimal) -> Decimal:
    """Up, so that no paid call is free."""
    return cost.quantize(FREE, ROUND_CEILING)
