"""Commands for the hosts and buckets that pictures and clips are fetched from."""

import click

from mlstrat.cli.common import echo, main
from mlstrat.locations import cache_folder
from mlstrat.media.allowance import allow_store, allowed_stores, forget_store


@main.group()
def stores() -> None:
    """Say which hosts and buckets mlstrat may contact. It holds for all of your projects."""


@stores.command("list")
def list_() -> None:
    """Show the allowed stores, and the cache."""
    from mlstrat.media import cache

    echo(*(allowed_stores() or ["No host or bucket is allowed."]))
    echo(
        f"The cache has {cache.size() / 2**20:,.1f} of at most {cache.bound() >> 20:,} MB, in {cache_folder()}."
    )


@stores.command()
@click.argument("address")
def allow(address: str) -> None:
    """Allow a host or a bucket, such as s3://photos or https://example.org."""
    echo(f"Allowed {allow_store(address)}.")


@stores.command()
@click.argument("address")
def forget(address: str) -> None:
    """Stop contacting a host or a bucket."""
    echo(f"{forget_store(address)} is no longer contacted.")


@stores.command()
def clear() -> None:
    """Empty the cache. What is needed is fetched again."""
    from mlstrat.media import cache

    cache.trim(0)
    echo("Emptied the cache.")
