import pytest

COMMIT = "c" * 40


@pytest.fixture
def check(job):
    job.set(GITHUB_REF="refs/tags/v1.2.0", GITHUB_SHA=COMMIT)

    def run(built, **inputs):
        usual = {"repository": "Acme/Widgets", "project": "Tiny-SYCL", "artifact": built[0], "passed_digest": built[1]}
        return job.run("release-check", **usual | inputs)

    return run


@pytest.mark.parametrize("version", ["1.2.0", "0.3.12.post1"])
def test_the_wheels_that_passed_are_cleared(job, check, version):
    job.set(GITHUB_REF=f"refs/tags/v{version}")
    built = job.artifact(COMMIT, ["3.10", "3.12"], version=version)
    assert check(built).outputs == {"dist": str(built[0] / "dist")}


def test_a_forks_tag_is_refused(job, check):
    job.set(GITHUB_REPOSITORY="fork/widgets")
    assert check(job.artifact(COMMIT)).refused("Only Acme/Widgets publishes releases, and this is fork/widgets")


def test_a_branch_named_like_the_tag_is_refused(job, check):
    job.set(GITHUB_REF="refs/heads/v1.2.0")
    assert check(job.artifact(COMMIT)).refused("Only a tag")


def test_a_version_other_than_the_tag_is_refused(job, check):
    assert check(job.artifact(COMMIT, version="1.2.0.dev1")).refused("has version 1.2.0.dev1")


def test_another_project_is_refused(job, check):
    assert check(job.artifact(COMMIT, project="tiny_cuda")).refused("as tiny-cuda, not tiny-sycl")


def test_wheels_that_never_passed_on_hardware_are_refused(job, check):
    assert check(job.artifact(COMMIT), passed_digest="").refused("No hardware test passed")


def test_a_rebuild_of_what_passed_is_refused(job, check):
    (_, passed), rebuilt = job.artifact(COMMIT), job.artifact(COMMIT, name="rebuilt", code="other")
    assert check(rebuilt, passed_digest=passed).refused("not the artifact that was built")


def test_an_added_file_is_refused(job, check):
    built = job.artifact(COMMIT)
    added = job.wheel("artifact/dist", python="3.13")
    assert check(built).refused(added.name)


def test_wheels_of_another_commit_are_refused(job, check):
    assert check(job.artifact("d" * 40)).refused("Wrong commit")
