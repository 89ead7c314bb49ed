"""Sending an artefact to the Hub, in one commit."""

from dataclasses import dataclass

from huggingface_hub import CommitOperationAdd, HfApi
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import httpx, validate_repo_id

from ..errors import HSANError
from .selection import Artefact


@dataclass(frozen=True)
class Receipt:
    url: str
    private: bool
    others: list[str]
    """Files that the repository held before, and that the artefact did not replace."""


def check_repo_id(repo_id: str) -> None:
    if repo_id.count("/") != 1:
        raise HSANError(f"expected a repository as user/name, not {repo_id!r}")
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise HSANError(str(error)) from error


def upload(artefact: Artefact, repo_id: str, public: bool = False) -> Receipt:
    """Create the repository if need be. Nothing in it is deleted, and its visibility is never changed."""
    api = HfApi()
    try:
        return _upload(api, artefact, repo_id, public)
    except HSANError:
        raise
    except (
        httpx.HTTPError,
        OSError,
        RuntimeError,
        ValueError,
    ) as error:  # large files and cards give the last two
        message = f"could not publish to {repo_id} at {api.endpoint}: {' '.join(str(error).split())}"
        if isinstance(error, HfHubHTTPError) and error.response.status_code in (401, 403):
            message += ". Run `hf auth login`, or set HF_TOKEN, with a token that may write there"
        raise HSANError(message) from error


def _upload(api: HfApi, artefact: Artefact, repo_id: str, public: bool) -> Receipt:
    kind = artefact.repo_type
    additions = [CommitOperationAdd(name, content) for name, content in artefact.files.items()]
    sdk = "gradio" if kind == "space" else None
    url = api.create_repo(repo_id, repo_type=kind, private=not public, exist_ok=True, space_sdk=sdk)
    info = api.repo_info(repo_id, repo_type=kind)  # one that exists keeps its own visibility
    if not (info.private or public):
        raise HSANError(f"{repo_id} exists and is public, so nothing was sent. To write to it, give --public")
    api.create_commit(repo_id, additions, repo_type=kind, commit_message=f"Publish the {artefact.kind}")
    others = {file.rfilename for file in getattr(info, "siblings", None) or ()} - {
        *artefact.files,
        ".gitattributes",
    }
    return Receipt(str(url), bool(info.private), sorted(others))
