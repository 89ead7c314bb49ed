"""Uploading a repository to the Hub, in one commit."""

from dataclasses import dataclass

from huggingface_hub import CommitOperationAdd, HfApi
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import httpx, validate_repo_id

from ..errors import HSANError
from .repository import Repository

GRADIO_IS_PAID = "A Gradio Space needs a paid Hugging Face plan. `hsan demo` serves the same page for free"


@dataclass(frozen=True)
class Receipt:
    url: str
    private: bool
    others: list[str]
    """Files that the repository held before, and that the upload did not replace."""


def check_repo_id(repo_id: str) -> None:
    if repo_id.count("/") != 1:
        raise HSANError(f"expected a repository as user/name, not {repo_id!r}")
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise HSANError(str(error)) from error


def upload(repository: Repository, repo_id: str, public: bool = False) -> Receipt:
    """Create the repository if need be. Nothing in it is deleted, and its visibility is never changed."""
    api = HfApi()
    try:
        return _upload(api, repository, repo_id, public)
    except HSANError:
        raise
    # huggingface_hub raises RuntimeError when a large file fails, and ValueError for a card that is refused.
    except (httpx.HTTPError, OSError, RuntimeError, ValueError) as error:
        message = f"could not publish to {repo_id} at {api.endpoint}: {' '.join(str(error).split())}"
        status = error.response.status_code if isinstance(error, HfHubHTTPError) else None
        if status in (401, 403):
            message += ". Run `hf auth login`, or set HF_TOKEN, with a token that may write there"
        elif status == 402 and repository.sdk == "gradio":
            message += f". {GRADIO_IS_PAID}"
        raise HSANError(message) from error


def _upload(api: HfApi, repository: Repository, repo_id: str, public: bool) -> Receipt:
    kind = repository.repo_type
    additions = [CommitOperationAdd(name, content) for name, content in repository.files.items()]
    url = api.create_repo(
        repo_id, repo_type=kind, private=not public, exist_ok=True, space_sdk=repository.sdk
    )
    info = api.repo_info(repo_id, repo_type=kind)  # one that exists keeps its own visibility
    if not (info.private or public):
        raise HSANError(f"{repo_id} exists and is public, so nothing was sent. To write to it, give --public")
    api.create_commit(repo_id, additions, repo_type=kind, commit_message=f"Publish the {repository.kind}")
    others = {file.rfilename for file in getattr(info, "siblings", None) or ()} - {
        *repository.files,
        ".gitattributes",
    }
    return Receipt(str(url), bool(info.private), sorted(others))
