"""Addresses as they may be shown and shared. Only a download needs the password or the signature in one."""

import re
from urllib.parse import unquote

_PARTS = re.compile(r"(?is)((?:s3|gs|https?)://)(?:[^/?#]*@)?([^?#]*)(?:\?([^#]*))?(.*)")
_IN_A_TEXT = re.compile(r"""(?i)(?:s3|gs|https?)://[^\s"]*[^\s".,:;)']""")
_SIGNING = re.compile(
    r"(?i)x-(?:amz|goog|oss)-.*|.*(?:signature|hmac|secret|password|credential|expir).*|sig|exp|policy|key-pair-id"
    r"|awsaccesskeyid|googleaccessid|s[eiprstv]|spr|sip|srt|sdd|sk(?:[estv]|[ot]id)"
)
"""The parameters that grant access, or say for how long, as Amazon, Google, Azure and others name them."""
_DOUBTFUL = re.compile(r"(?i).*(?:token|key|auth|sign|session|ticket).*|code|hash|jwt|pass|pwd?|sid")
"""These mostly grant access too, but may also say which file is meant."""
_NAMING = re.compile(r"(?i).*(?:id|name|file|path|url|version)|generation")
_LONGEST_PLAIN = 15


def _keeping(address: str, *, doubtful: bool) -> str:
    if not ("?" in address or "@" in address) or not (found := _PARTS.fullmatch(address)):
        return address
    scheme, place, query, fragment = found.groups()
    if query is None or not scheme.lower().startswith("http"):  # in a bucket, "?" is part of a name
        return scheme + address[found.start(2) :]

    def is_kept(parameter: str) -> bool:
        name, _, value = parameter.partition("=")
        if not parameter or _SIGNING.fullmatch(name):
            return False
        is_opaque = len(value or name) > _LONGEST_PLAIN and not _NAMING.fullmatch(name)
        holds_a_query = "?" in unquote(value)
        return doubtful or not (_DOUBTFUL.fullmatch(name) or is_opaque or holds_a_query)

    kept = "&".join(filter(is_kept, query.split("&")))
    return f"{scheme}{place}{'?' if kept else ''}{kept}{fragment}"


def without_secrets(address: str) -> str:
    """Without its user, its password, and whatever in its query could grant access. A path stays as it is.

    >>> without_secrets("https://me:pw@example.org/get?id=1&sig=abc&token=def&h=0123456789abcdef")
    'https://example.org/get?id=1'
    """
    return _keeping(address, doubtful=False)


def unsigned(address: str) -> str:
    """What stays the same when an address is signed anew. It is for comparing, and may still hold a secret.

    >>> unsigned("https://example.org/get?key=1&X-Amz-Date=20260101&X-Amz-Signature=abc")
    'https://example.org/get?key=1'
    """
    kept = _keeping(address, doubtful=True)
    names_a_file = kept == address or re.search(r"\?|://.*/.*\.\w{2,4}$", kept)
    return kept if names_a_file else address


def without_secrets_in(text: str) -> str:
    """
    >>> without_secrets_in("No picture at https://example.org/1.png?sig=abc.")
    'No picture at https://example.org/1.png.'
    """
    return _IN_A_TEXT.sub(lambda found: without_secrets(found[0]), text) if "://" in text else text
