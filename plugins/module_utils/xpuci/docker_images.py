"""Which images are xpuci's, on an engine that others use too. It deletes those alone, one by one."""

from __future__ import annotations

import contextlib
import re
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from urllib.parse import quote

from . import build_cache, docker_api, paths, store
from .errors import CannotTellError
from .ownership import Claim, Handback, Ledger

KEEP_LABEL = "xpuci.keep"
KEPT_SCHEMA = 1
# By image id. The value is the names that xpuci or its jobs gave the image, with spaces between.
LEDGER = Ledger("images")
# By image id. The value is when the job that brought the image began, in seconds since the epoch.
_BEGINNINGS = Ledger("image-times")


@dataclass(frozen=True)
class Image:
    id: str
    names: tuple[str, ...]
    digests: tuple[str, ...]
    # Only Docker's legacy builder and `docker commit` set it.
    parent: str
    created: int
    has_keep_label: bool

    def __str__(self) -> str:
        return ", ".join(self.names or self.digests) or self.id.removeprefix("sha256:")[:12]


@dataclass(frozen=True)
class Stock:
    """The names of each image, by id, at one moment."""

    names: dict[str, tuple[str, ...]]
    taken_at: int


@dataclass(frozen=True)
class Arrival:
    """A command of ours left this name on this image."""

    id: str
    name: str
    # The engine did not have the image when the command began.
    is_new: bool


@dataclass(frozen=True)
class _Kept:
    names: tuple[str, ...]


def list_all() -> list[Image]:
    return [
        Image(
            entry["Id"],
            tuple(name for name in entry.get("RepoTags") or () if "<none>" not in name and "@" not in name),
            tuple(digest for digest in entry.get("RepoDigests") or () if "<none>" not in digest),
            entry.get("ParentId") or "",
            entry["Created"],
            KEEP_LABEL in (entry.get("Labels") or {}),
        )
        for entry in docker_api.get("/images/json?all=1")
    ]


def stock() -> Stock:
    return Stock({image.id: image.names for image in list_all()}, int(time.time()))


def as_listed(name: str) -> str:
    """Spell a name as the engine does: docker.io/library/debian is debian:latest, and a digest drops the tag."""
    name, _, digest = name.partition("@")
    name = re.sub(r"^((index\.)?docker\.io/)?(library/(?=[^/]+$))?", "", name)
    repository = re.sub(r":[^/]*$", "", name)
    if digest:
        return f"{repository}@{digest}"
    return name if name != repository else f"{name}:latest"


def claim(arrivals: Iterable[Arrival], before: Stock) -> None:
    """An image or a name that was there before, and was not ours then, does not become ours."""
    images = {image.id: image for image in list_all()}
    recorded = {identity: set(it.value.split()) for identity, it in LEDGER.read().items()}
    others_names = {
        name for identity, names in before.names.items() for name in names if name not in recorded.get(identity, ())
    }
    claimed: dict[str, set[str]] = {}
    for arrival in arrivals:
        is_ours = arrival.id in recorded or arrival.id in claimed or (arrival.is_new and arrival.id not in before.names)
        if arrival.id not in images or not is_ours:
            continue
        image = images[arrival.id]
        names = claimed.setdefault(image.id, recorded.get(image.id, set()) & set(image.names))
        names |= ({as_listed(arrival.name)} & set(image.names)) - others_names
        # The legacy builder leaves a nameless image for each step, and they hold the layers.
        while image.parent in images and image.parent not in before.names and not images[image.parent].names:
            image = images[image.parent]
            claimed.setdefault(image.id, set())
    if new := claimed.keys() - recorded.keys():
        _BEGINNINGS.claim(dict.fromkeys(new, Claim(str(before.taken_at))))
    if claimed:
        LEDGER.claim({identity: Claim(" ".join(sorted(names))) for identity, names in claimed.items()})


def claim_pulled(name: str, before: Stock) -> None:
    claim([Arrival(docker_api.get(f"/images/{_in_url(name)}/json")["Id"], name, is_new=True)], before)


def forget_gone(present: Stock) -> None:
    """Or the claim would cover the same image when someone else pulls it later."""
    for ledger in (LEDGER, _BEGINNINGS):
        if gone := ledger.read().keys() - present.names.keys():
            ledger.release(gone)


def foreign() -> list[str]:
    """The images that are not xpuci's, as `docker images` shows them."""
    images, claims = list_all(), LEDGER.read()
    parents = {image.parent for image in images}
    shown = [image for image in images if image.names or image.id not in parents]
    return sorted(str(image) for image in shown if image.id not in claims or _others_names(image, claims))


def smoke_images() -> set[str]:
    kept = store.read(paths.KEPT_IMAGES, KEPT_SCHEMA, _Kept, "Rerun site.yml to write it again.")
    return {as_listed(name) for name in kept.names} if kept else set()


def survey(kept_names: Collection[str]) -> tuple[list[Image], dict[Image, str]]:
    """Return our images that may go, in the order in which they should, and our others with why each stays."""
    claims = LEDGER.read()
    images = {image.id: image for image in list_all()} if claims else {}
    ours = [image for image in images.values() if image.id in claims]
    if not ours:
        return [], {}
    in_use = {container["ImageID"] for container in docker_api.get("/containers/json?all=1")}
    staying = {}
    for image in ours:
        if names := _others_names(image, claims):
            staying[image] = f"someone else named it {names[0]}"
        elif image.has_keep_label:
            staying[image] = f"it has the label {KEEP_LABEL}"
        elif any(name in kept_names for name in (*image.names, *image.digests)):
            staying[image] = "it is in smoke_images"
        elif image.id in in_use:
            staying[image] = "a container uses it"
    lasting = [image for image in images.values() if image.id not in claims or image in staying]
    staying |= _bases(lasting, [image for image in ours if image not in staying], images)
    return _in_order_of_removal([image for image in ours if image not in staying]), staying


def remove(image: Image) -> None:
    """Never by force, so the engine refuses if someone has begun to use the image meanwhile."""
    began = _BEGINNINGS.read().get(image.id)
    its_cache = build_cache.shared_since(int(began.value)) if began else set()
    # Removing the images before it can take minutes, and a name may be that of someone's new build by now.
    if [set(now.names) for now in list_all() if now.id == image.id] != [set(image.names)]:
        raise docker_api.RefusedError("someone has just changed its names, or removed it")
    for name in image.names or (image.id,):
        # Without `noprune` the engine also deletes nameless parents, whoever made them.
        docker_api.change("DELETE", f"/images/{_in_url(name)}?noprune=1")
    build_cache.remove_unshared(its_cache)
    # On a full disk the record cannot be written yet. `forget_gone` catches up.
    with contextlib.suppress(OSError):
        LEDGER.release([image.id])


def give_back(check_mode: bool) -> Handback:
    try:
        unused, staying = survey(kept_names=())
    except CannotTellError as error:
        return Handback(left=[f"the images that jobs brought: {error}"])
    handback = Handback(left=[f"the image {image}: {reason}" for image, reason in staying.items()])
    for image in unused:
        try:
            if not check_mode:
                remove(image)
            handback.removed.append(f"the image {image}")
        except (docker_api.RefusedError, CannotTellError) as error:
            handback.left.append(f"the image {image}: {error}")
    return handback


def _others_names(image: Image, claims: dict[str, Claim]) -> list[str]:
    return [name for name in image.names if name not in claims[image.id].value.split()]


def _bases(lasting: list[Image], candidates: list[Image], images: dict[str, Image]) -> dict[Image, str]:
    """BuildKit records no parent, so an image also counts as built on one whose layers it begins with."""
    if not candidates:
        return {}
    layers = {image: _layers(image) for image in (*lasting, *candidates)}
    return {
        base: f"{image} is built on it"
        for image in lasting
        for base in candidates
        if _descends(image, base, images) or _begins_with(layers[image], layers[base])
    }


def _begins_with(layers: list[str], base: list[str]) -> bool:
    return bool(base) and len(layers) > len(base) and layers[: len(base)] == base


def _descends(image: Image, ancestor: Image, images: dict[str, Image]) -> bool:
    while image.parent in images and image.parent != ancestor.id:
        image = images[image.parent]
    return image.parent == ancestor.id


def _layers(image: Image) -> list[str]:
    return list(docker_api.get(f"/images/{image.id}/json")["RootFS"].get("Layers") or ())


def _in_order_of_removal(images: list[Image]) -> list[Image]:
    """Nameless ones first, then the oldest. The engine keeps a parent for as long as it has a child."""
    pending = sorted(images, key=lambda image: (bool(image.names), image.created))
    ordered = []
    while pending:
        parents = {image.parent for image in pending}
        ordered.append(next(image for image in pending if image.id not in parents))
        pending.remove(ordered[-1])
    return ordered


def _in_url(name: str) -> str:
    return quote(name, safe="/:@")
