"""A chat model behind an OpenAI-compatible endpoint."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import requests
from requests.adapters import HTTPAdapter, Retry

from ...errors import HSANError
from .prompts import CUT_OFF, Prompt, clean
from .recipe import KEY_VARIABLE, Recipe

RETRY = Retry(
    total=5,
    backoff_factor=1,
    retry_after_max=120,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    allowed_methods=("POST",),
    raise_on_status=False,
)
_TIMEOUTS = (10, 300)  # seconds to connect, and to wait for a reply
_ADDRESS = re.compile(r"https?://[^\s/@?#]+(?:/[^\s?#]*)?")
_SHORTEST_SECRET = 8  # a placeholder such as "none" may well be a word of a reply
_QUOTED = 300  # characters of an error's body
_CUTS_IN_A_ROW = 3
_ADVICE = {
    **dict.fromkeys((401, 403), f"check the key in {KEY_VARIABLE}"),
    **dict.fromkeys((404, 405), "check --endpoint, which often ends in /v1, and --rewrite-model"),
    **dict.fromkeys((400, 413, 422), "the request was refused"),
    **dict.fromkeys(RETRY.status_forcelist, "try again later"),
    **dict.fromkeys((301, 302, 307, 308), "redirects are not followed, so name the final address"),
}


class Endpoint:
    """Sends only the model and the messages unless asked for more: providers differ on other parameters."""

    def __init__(self, recipe: Recipe) -> None:
        if not (recipe.endpoint and _ADDRESS.fullmatch(recipe.endpoint)):
            raise HSANError(
                "--endpoint must be like https://HOST/v1, with no password or query. "
                f"A key goes in {KEY_VARIABLE}"
            )
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise HSANError(f"{KEY_VARIABLE} holds a space or a character that no key has")
        self._recipe = recipe
        self._url = f"{recipe.endpoint.rstrip('/')}/chat/completions"
        self._limit_name, self._cuts = "max_tokens", 0

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[str | None]:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRY))
            for prompt in prompts:
                response = self._post(session, prompt)
                if self._wants_newer_limit(response):
                    self._limit_name = "max_completion_tokens"
                    response = self._post(session, prompt)
                yield self._read(response)

    def _wants_newer_limit(self, response: requests.Response) -> bool:
        """Newer OpenAI models refuse `max_tokens`, and name the parameter that replaces it."""
        refused = response.status_code in (400, 422) and "max_completion_tokens" in response.text
        return refused and self._limit_name == "max_tokens" and self._recipe.max_new_tokens is not None

    def _post(self, session: requests.Session, prompt: Prompt) -> requests.Response:
        body: dict[str, Any] = {"model": self._recipe.model, "messages": prompt.messages}
        if self._recipe.max_new_tokens is not None:
            body[self._limit_name] = self._recipe.max_new_tokens
        try:
            return session.post(
                self._url, json=body, auth=self._sign, timeout=_TIMEOUTS, allow_redirects=False
            )
        except (requests.RequestException, ValueError) as error:
            raise HSANError(f"no reply from {self._url} ({type(error).__name__}): check --endpoint") from None

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _read(self, response: requests.Response) -> str | None:
        status = response.status_code
        if status == 400 and re.search("content_(?:filter|policy)", response.text):
            return None
        if status != 200:
            advice = f": {_ADVICE[status]}" if status in _ADVICE else ""
            raise HSANError(f"{self._url} answered {status}{advice}. It said: {self._quote(response)}")
        try:
            choice = response.json()["choices"][0]
            if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
                return None
            text = (choice["message"].get("content") or "").encode(errors="replace").decode()
        except (AttributeError, LookupError, TypeError, ValueError):
            raise HSANError(
                f"{self._url} did not answer with a chat completion. It said: {self._quote(response)}"
            ) from None
        cut = choice.get("finish_reason") == "length" and not clean(text)
        self._cuts = self._cuts + 1 if cut else 0
        if self._cuts >= _CUTS_IN_A_ROW:
            raise HSANError(
                f"{self._cuts} replies in a row hit the token limit before one whole sentence: raise "
                "--max-new-tokens. A reasoning model spends tokens before it writes"
            )
        if cut:
            return CUT_OFF
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text

    def _quote(self, response: requests.Response) -> str:
        """The start of the body, without the key: servers echo it, perhaps escaped as JSON."""
        try:
            text = json.dumps(response.json(), ensure_ascii=False)
        except (ValueError, RecursionError):
            text = response.text
        for spelling in filter(None, (json.dumps(self._key)[1:-1], self._key)):
            text = text.replace(spelling, "[key]")
        return " ".join(text.split())[:_QUOTED] or "nothing"
