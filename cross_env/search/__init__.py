"""The one search behind `master`, hints, `advise`, `analyse` and `exploit`."""

from cross_env.search.master import Master
from cross_env.search.params import advice_deals, advice_params
from cross_env.search.result import SearchResult
from cross_env.search.root import value_moves

__all__ = ["Master", "SearchResult", "advice_deals", "advice_params", "value_moves"]
