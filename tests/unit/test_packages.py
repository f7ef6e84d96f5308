import pytest

from plugins.module_utils.xpuci import packages
from plugins.module_utils.xpuci.errors import CannotTellError


def test_required_packages_come_from_the_database(tmp_path):
    status = tmp_path / packages.DPKG_STATUS
    status.parent.mkdir(parents=True)
    status.write_text("Package: libze1\nStatus: hold ok installed\nVersion: 1.20\n")
    assert packages.require_installed(tmp_path) == {"libze1": packages.Package("1.20", held=True, complete=True)}


def test_an_unreadable_database_is_an_error_that_names_it(tmp_path):
    with pytest.raises(CannotTellError, match="var/lib/dpkg/status cannot be read"):
        packages.require_installed(tmp_path)
