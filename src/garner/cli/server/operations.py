"""`garner server worker`, `jobs`, `health` and `dashboard`."""

import contextlib
import logging
import os
import signal
from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, say, say_list
from garner.cli.server import node_of, operators_command, require_extra, settings_of
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.server.jobs import Overview
    from garner.server.operator.journal import Standing

_STATES = {"todo": "waiting", "doing": "running", "failed": "failed"}


@click.command()
@click.option("--concurrency", type=click.IntRange(1, 8), default=2, show_default=True, help="Jobs at a time.")
@click.option("--until-idle", is_flag=True, help="Stop once nothing is due.")
def worker(concurrency: int, until_idle: bool) -> None:
    """Run the spaces' jobs: after each write, and every night. Start as many workers as you like."""
    settings = settings_of()
    from garner.server.worker import Worker, log

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%dT%H:%M:%S")
    log.setLevel(logging.INFO)
    for library in ("procrastinate", "psycopg"):  # the worker tells of the same failures, once
        logging.getLogger(library).setLevel(logging.CRITICAL)
    with (node := node_of(settings)).sweeping():
        Worker(settings, node, concurrency).run(until_idle=until_idle)


@operators_command
@click.argument("kinds", nargs=-1, metavar="[KIND]...")
@click.option("--tenant", help="Queue them for this tenant's spaces.")
@click.option("--all-tenants", is_flag=True, help="Queue them for every space.")
@click.option("--retry", is_flag=True, help="Queue again the jobs that failed.")
def jobs(session: Session, kinds: tuple[str, ...], tenant: str | None, all_tenants: bool, retry: bool) -> None:
    """Show the queue, or queue jobs now.

    KIND is mirror, compile, dream, digest, retention, embedding, lint, evals or checkup, or `nightly` for them all.
    """
    settings = settings_of()
    from garner.server import jobs as queued
    from garner.server.identity import tenants
    from garner.server.jobs import Kind

    if unknown := [kind for kind in kinds if kind not in (*Kind, "nightly")]:
        raise click.UsageError(f"There is no job {unknown[0]!a}. Give `nightly`, or some of: {', '.join(Kind)}.")
    if bool(kinds) != (tenant is not None) + all_tenants:
        raise click.UsageError("To queue jobs, give their kinds, and either --tenant or --all-tenants.")
    whose = None if tenant is None else tenants.find(node_of(settings).broker, tenant).id
    with queued.connect(settings.logins.jobs) as queue:
        spaces = queued.spaces_of(queue, whose) if kinds else []
        added = queued.defer(queue, [kind for kind in Kind if kind in kinds or "nightly" in kinds], spaces)
        overview = queued.overview(queue)
        for failure in overview.failures if retry else ():
            added += queued.defer(queue, [Kind(failure.kind)], [failure.space])
    if kinds or retry:
        session.show({"queued": added}, lambda _: say(f"Queued {count(added, 'job')}."))
    else:
        session.show(overview, _show_queue)
    if not overview.workers:
        say("No worker is running. Start one with `garner server worker`.", err=True, fg="yellow")


def _show_queue(overview: Overview) -> None:
    say(f"{count(overview.workers, 'worker')}, {count(sum(one.jobs for one in overview.backlog), 'job')}.")
    for one in overview.backlog:
        say(f"  {one.kind:10} {one.jobs:6,} {_STATES[one.status]:8} the oldest for {one.oldest_seconds / 60:,.0f} min")
    if overview.failures:
        say("These failed. The workers' logs say why, and --retry queues them again:", fg="red")
        say_list([f"{one.kind} in space {one.space} of tenant {one.tenant}" for one in overview.failures])


@operators_command
@click.argument("tenant", required=False)
def health(session: Session, tenant: str | None) -> None:
    """Show each tenant's health, or one's decision packet, from the journal alone."""
    from garner.server.operator.journal import connect, standings

    with connect(_operators_login()) as operator:
        session.show({"tenants": standings(operator, tenant)}, lambda shown: _show(shown, bool(tenant)))


def _show(shown: dict[str, list[Standing]], whole: bool) -> None:
    if not shown["tenants"]:
        say("There are no tenants yet.")
    for one in shown["tenants"]:
        people = "1 person" if one.people == 1 else f"{one.people:,} people"
        say(
            f"{one.name}: {one.verdict}. {people}, {count(sum(one.activity.values()), 'change')} in 30 days.", bold=True
        )
        if one.overdue or not one.packet:
            last = f"since {one.packet.until}" if one.packet else "yet"
            say(f"  No checkup has run {last}. Run: garner server jobs evals checkup --tenant {one.id}")
        if not one.packet:
            continue
        for reason in one.packet.reasons:
            say(f"  - {reason.partition(' Run: ')[0]}")  # the remedy is the tenant's to apply
        for area, figures in one.packet.areas.items() if whole else ():
            say(f"\n{area.capitalize()}", bold=True)
            for figure in figures:
                say(f"{'!' if figure.button else ' '} {figure.told}", fg="yellow" if figure.button else None)


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=4278, show_default=True, help="0 takes any free port.")
def dashboard(port: int) -> None:
    """Serve the operator's pages, to this machine only. They read the journal and nothing else."""
    login = _operators_login()
    import uvicorn

    from garner.server.app import listen
    from garner.server.operator.dashboard import Dashboard
    from garner.server.operator.journal import connect, standings

    with connect(login) as operator, contextlib.suppress(KeyboardInterrupt):
        standings(operator)  # a wrong role is refused before a link is given
        with listen("127.0.0.1", port) as listening:
            pages = Dashboard(operator, listening.getsockname()[1])
            signal.signal(signal.SIGTERM, signal.default_int_handler)
            say(pages.link, bold=True)
            config = uvicorn.Config(pages.app, access_log=False, log_config=None, ws="none", lifespan="off")
            uvicorn.Server(config).run([listening])


def _operators_login() -> str:
    """It is enough, so whoever watches the tenants needn't be given the other three."""
    require_extra()
    return os.environ.get("GARNER_SERVER_LOGINS_OPERATOR") or settings_of().logins.operator
