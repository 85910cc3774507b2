"""Authors as keyed hashes. They are made as each row is read, so neither a name nor the key is in a Spark column.

Only the driver needs the secret. The key derived from it travels to executors inside the reading function.
"""

import hashlib
import hmac
import json
import os
from dataclasses import dataclass, field

from mcn_lib.posts.schema import Post

# Spark's UI and event log hide any variable whose name holds "secret".
SECRET_VARIABLE = "MCN_AUTHOR_SECRET"


@dataclass(frozen=True)
class AuthorKey:
    """Stored results hold these hashes, so how they are made must never change."""

    key: bytes | None = field(repr=False)

    @classmethod
    def from_environment(cls) -> "AuthorKey":
        if not (secret := os.environ.get(SECRET_VARIABLE, "").strip()):
            return cls(None)
        # The key's id is stored, so each guess at the secret is made costly.
        return cls(hashlib.scrypt(os.fsencode(secret), salt=b"mcn authors", n=2**14, r=8, p=1, dklen=32))

    @property
    def key_id(self) -> str | None:
        return self._hash("key id")

    def conceal(self, post: Post) -> Post:
        """One name on two sites is two people."""
        return post if post.author is None else post._replace(author=self.of(post.site, post.author))

    def of(self, site: str | None, name: str) -> str | None:
        return self._hash(site, name)

    def _hash(self, *values: str | None) -> str | None:
        return hmac.digest(self.key, json.dumps(values).encode(), "sha256").hex()[:32] if self.key else None
