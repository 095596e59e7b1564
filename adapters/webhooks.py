"""Outcomes sent to the URLs in the settings, signed to the Standard Webhooks specification."""

import asyncio
import base64
import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

import httpx
import standardwebhooks

from core.model.errors import RefusedError
from core.model.jobs import JobError, JobResult
from core.model.policy import Webhook

SEND_SECONDS = 15
# The least that the specification allows.
SHORTEST_KEY = 24
LONGEST_RETRY_AFTER = 3600


class Webhooks:
    def __init__(self, webhooks: Iterable[Webhook], environ: Mapping[str, str]) -> None:
        self._signers = {str(hook.url): _signer(hook.secret_env, environ) for hook in webhooks}
        self._tls = httpx.create_ssl_context() if self._signers else True

    async def send(self, payload: dict[str, Any]) -> JobResult:
        """Make one attempt. Its errors name no URL, since one can hold a secret."""
        if not (signer := self._signers.get(payload["url"])):
            raise JobError("The webhook is no longer in the settings", final=True)
        body = json.dumps(payload["event"], separators=(",", ":"))
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": payload["id"],
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": signer.sign(payload["id"], now, body),
        }
        try:
            async with (
                asyncio.timeout(SEND_SECONDS),
                httpx.AsyncClient(verify=self._tls, timeout=SEND_SECONDS) as http,
                # Streamed, so that whatever the receiver says back is never read.
                http.stream("POST", payload["url"], content=body, headers=headers) as response,
            ):
                if response.is_success:
                    return JobResult()
        except (httpx.HTTPError, TimeoutError) as error:
            raise JobError(f"The receiver did not answer ({type(error).__name__})") from None
        after = response.headers.get("retry-after", "")
        raise JobError(
            f"The receiver answered with HTTP {response.status_code}",
            retry_after=min(float(after), LONGEST_RETRY_AFTER) if after.isdecimal() else None,
            final=response.status_code == httpx.codes.GONE,
        )


def _signer(variable: str, environ: Mapping[str, str]) -> standardwebhooks.Webhook:
    how = 'Make one with: echo "whsec_$(openssl rand -base64 32)"'
    if not (secret := environ.get(variable, "").strip()):
        raise RefusedError(f"webhooks: set {variable} to a signing secret. {how}")
    encoded = secret.removeprefix("whsec_").rstrip("=")
    try:
        key = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
    except ValueError:
        key = b""
    if len(key) < SHORTEST_KEY:
        raise RefusedError(
            f"webhooks: {variable} must be base64 of at least {SHORTEST_KEY} bytes. {how}"
        )
    return standardwebhooks.Webhook(key)
