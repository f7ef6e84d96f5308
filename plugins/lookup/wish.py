"""`lookup('xpuci.runners.wish', NAME)`: a cleaned variable, or an answer of provision/wishes.py."""

from typing import Any

from ansible.errors import AnsibleError
from ansible.plugins.lookup import LookupBase

from ..module_utils.xpuci.errors import XpuciError
from ..module_utils.xpuci.provision.wishes import Wishes
from ..plugin_utils.variables import Variables, plain


class LookupModule(LookupBase):  # type: ignore[misc]  # ansible-core has no types.
    def run(self, terms: list[str], variables: dict[str, Any], **_: Any) -> list[Any]:
        [name], cleaned = terms, Variables(variables, self._templar.template)
        try:
            if name in cleaned:
                return [cleaned[name]]
            wishes = Wishes(
                variables["inventory_hostname"], cleaned, plain(variables.get("_xpuci_probe", {}).get("host", {}))
            )
            return [plain(getattr(wishes, name)())]
        except XpuciError as error:
            raise AnsibleError(str(error)) from error
