"""A chat model behind an OpenAI-compatible endpoint."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

import requests
from requests.adapters import HTTPAdapter, Retry

from ...errors import HSANError
from .prompts import Prompt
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
_ADVICE = {
    **dict.fromkeys((401, 403), f"check the key in {KEY_VARIABLE}"),
    **dict.fromkeys((400, 404), "check --endpoint, which often ends in /v1, and --rewrite-model"),
    **dict.fromkeys((301, 302, 307, 308), "redirects are not followed, so name the final address"),
}


class Endpoint:
    """Errors quote nothing that the server sent, for servers echo keys."""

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

    def replies(self, prompts: Sequence[Prompt]) -> Iterator[str | None]:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=RETRY))
            for prompt in prompts:
                yield self._read(self._post(session, prompt))

    def _post(self, session: requests.Session, prompt: Prompt) -> requests.Response:
        body: dict[str, Any] = {
            "model": self._recipe.model,
            "messages": prompt.messages,
            "max_tokens": self._recipe.max_new_tokens,
            "seed": self._recipe.seed,
        }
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
            raise HSANError(f"{self._url} answered {status}: {_ADVICE.get(status, 'try again later')}")
        try:
            choice = response.json()["choices"][0]
            if choice.get("finish_reason") == "content_filter" or choice["message"].get("refusal"):
                return None
            text = (choice["message"].get("content") or "").encode(errors="replace").decode()
        except (AttributeError, LookupError, TypeError, ValueError):
            raise HSANError(f"{self._url} did not answer with a chat completion: check --endpoint") from None
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
