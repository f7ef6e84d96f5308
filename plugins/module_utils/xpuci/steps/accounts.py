"""Creates the runners' accounts, with their groups and their Hugging Face files, and retires those that none uses."""

from ..provision import accounts
from ..spec.accounts import Token
from ..spec.orders import EnsureAccounts
from ..spec.work import Work
from .context import Context


def ensure(order: EnsureAccounts, context: Context) -> Work:
    token = Token.of(order.huggingface_token)
    return accounts.ensure(order.wanted, token, context.quiesce("changing users and groups"))
