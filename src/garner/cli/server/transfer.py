"""`garner server import` and `export`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, say, say_list
from garner.cli.server import node_of, operators_command, settings_of
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.server.transfer.exporting import Exported
    from garner.server.transfer.importing import Choices, Imported, Share

_tenant = click.option("--tenant", metavar="NAME", required=True, help="The tenant.")


@operators_command
@click.argument("vault")
@_tenant
@click.option("--person", metavar="NAME", help="Whose own space gets what is private or raw. Default: nobody's.")
@click.option("--private", is_flag=True, help="Put the whole vault in that person's own space.")
@click.option("--captures", is_flag=True, help="Give the team the inbox, daily notes, conversations and questions too.")
@click.option(
    "--vet-contracts", is_flag=True, help="Adopt the notes that a contract vets, in place of a card for each."
)
@click.option("--dry-run", is_flag=True, help="Only show what would go where.")
def import_(session: Session, vault: str, tenant: str, person: str | None, private: bool, **flags: bool) -> None:
    """Copy VAULT into a tenant, with its history. What is private never becomes the team's."""
    from garner.server.identity import people, tenants
    from garner.server.transfer.importing import Choices, import_vault

    if private and not person:
        raise click.UsageError("--private needs --person, to say whose the vault is.")
    if private and (flags["captures"] or flags["vet_contracts"]):
        raise click.UsageError("--captures and --vet-contracts are for the team's space, so not for --private.")
    node = node_of(settings := settings_of())
    found = tenants.find(node.broker, tenant)
    own = people.find(node.broker, found.id, person).own if person else None
    choices = Choices(None if private else found.shared, own, most_mb=settings.limits.space_mb, **flags)
    session.show(import_vault(node, vault, choices), lambda imported: _show_imported(imported, choices))


import_.name = "import"  # which no function can be called


@operators_command
@click.argument("folder", metavar="DIR")
@_tenant
def export(session: Session, folder: str, tenant: str) -> None:
    """Write a tenant's shared space to DIR, a new or empty folder, as a vault with its history.

    People download their own spaces in the web app. No command exports one.
    """
    from garner.server.identity import tenants
    from garner.server.transfer import export_folder

    node = node_of(settings_of())
    with node.working_in(tenants.find(node.broker, tenant).shared) as brain:
        session.show(export_folder(brain, folder), _show_exported)


def _show_imported(done: Imported, choices: Choices) -> None:
    gets = "would get" if choices.dry_run else "got"
    for whose, share in (("The team", done.team), ("The person's own space", done.own)):
        if share:
            say(f"{whose} {gets} {_tally(share)}.", bold=True)
            if choices.dry_run:
                say_list(share.notes)
    if (left := done.left_behind) and (left.notes or left.attachments or left.records):
        say(f"Left behind as private or raw: {_tally(left)}. --person NAME puts them in that person's own space.")
    if done.team and done.team.policy_changed:
        say(f"The team {gets} the rules of the vault's policy, and can read the folders and topics that it names.")
    if done.contracts and not choices.vet_contracts:
        notes = count(len(done.contracts), "note")
        say(
            f"In a team a contract only opens a card, so {notes} that one vetted must wait. To vet all: --vet-contracts"
        )
    if done.skipped:
        say(f"Not read ({len(done.skipped):,}):", err=True, fg="yellow")
        say_list([f"{skipped.path}: {skipped.reason}" for skipped in done.skipped], err=True)


def _tally(share: Share) -> str:
    numbers = {"note": len(share.notes), "attachment": len(share.attachments), "record": share.records}
    return ", ".join(count(n, noun) for noun, n in (numbers | {"event": share.events}).items() if n) or "nothing new"


def _show_exported(done: Exported) -> None:
    say(f"Wrote {count(done.notes, 'note')}, {count(done.records, 'record')} and {count(done.events, 'event')}.")
    say(f"{done.folder} is a vault. It holds the team's unvetted text too, so take care whom you give it to.")
