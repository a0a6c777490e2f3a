"""A tour of the team server on a throwaway PostgreSQL. `make server-demo` runs it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import httpx2

from garner.errors import GarnerError
from garner.server.cluster import Cluster, free_port

VAULT = Path(__file__).parent / "household"
QUESTION = "Where is the main water shutoff valve?"
GARNER = [sys.executable, "-m", "garner"]


class Machine:
    """The operator's, or a person's. Each has a GARNER_HOME of its own."""

    def __init__(self, name: str, scratch: Path, **env: str) -> None:
        self.name, self.scratch = name, scratch
        others = {key: value for key, value in os.environ.items() if not key.startswith("GARNER_")}
        self.env = others | env | {"GARNER_HOME": str(scratch / name)}

    def run(self, remark: str | None, *arguments: str, typed: str = "") -> str:
        """Shown only if there is a remark. An empty one goes on from the last."""
        pipes = {"input": typed, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        done = subprocess.run([*GARNER, *arguments], cwd=self.scratch, env=self.env, **pipes)
        if remark is not None or done.returncode:
            heading = f"\n# {remark}\n" if remark else ""
            print(f"{heading}{self.name}$ garner {shlex.join(arguments)}\n{done.stdout}", end="", flush=True)
        if done.returncode:
            sys.exit(done.returncode)
        return done.stdout

    def start(self, running: ExitStack, *arguments: str) -> str:
        """Keep a `garner server` command running. Returns the first line that it prints."""
        said = self.scratch / f"{arguments[0]}.log"
        output = {"stdout": subprocess.PIPE, "stderr": running.enter_context(said.open("w")), "encoding": "utf-8"}
        process = running.enter_context(subprocess.Popen([*GARNER, "server", *arguments], env=self.env, **output))
        running.callback(process.kill)
        if arguments[0] == "worker":
            return ""
        return process.stdout.readline().strip() or sys.exit(said.read_text())


def join(name: str, invited: str, scratch: Path) -> tuple[Machine, str]:
    """What a person does with an invitation: open it, keep the token that it shows, and log in with that."""
    url, secret = re.search(r"(http://[^/\s]+)/join\?invitation=(\S+)", invited).groups()
    page = httpx2.post(f"{url}/join", data={"invitation": secret}, trust_env=False, timeout=60).raise_for_status()
    token = re.search(r"garner_[\w-]{43}", page.text)[0]
    machine = Machine(name, scratch, GARNER_VAULT=url)
    machine.run(None, "login", url, typed=token)
    return machine, token


def tour(running: ExitStack, scratch: Path, database: str) -> None:
    url, operator = f"http://127.0.0.1:{free_port()}", Machine("operator", scratch, GARNER_SERVER_DATABASE=database)
    shutil.copytree(VAULT, scratch / "household")
    operator.run(None, "init", "--vault", "household")
    operator.run(None, "adopt", ".", "--vault", "household")

    first = "--url", url, "--tenant", "Household", "--owner", "Sam"
    invited = operator.run(
        "Set the database up, with a first tenant. Everyone here is fictional.", "server", "init", *first
    )
    print(f"operator$ garner server run\n{operator.start(running, 'run')}")
    sam, token = join("Sam", invited, scratch)
    invited = operator.run(
        "Invite a member, and add a second tenant.", "server", "invite", "Kit", "--tenant", "Household"
    )
    kit, _ = join("Kit", invited, scratch)
    lee, _ = join("Lee", operator.run("", "server", "tenants", "--add", "Bakery", "--owner", "Lee"), scratch)

    whose = "--tenant", "Household", "--person", "Sam", "--vet-contracts"
    operator.run(
        "Move the family's vault in. Its raw notes go to Sam's own space.", "server", "import", "household", *whose
    )
    operator.run(None, "server", "worker", "--until-idle")
    kit.run("A member asks the team's brain.", "ask", QUESTION)
    lee.run("Another tenant asks the same.", "ask", QUESTION)

    kit.run(
        "Kit keeps something private.",
        "remember",
        "Kit",
        "favourite hideout",
        "the treehouse",
        "--vault",
        f"{url}/mine",
    )
    kit.run("", "ask", "What is the favourite hideout of Kit?")
    sam.run("Even the tenant's owner can't read it.", "ask", "What is the favourite hideout of Kit?")

    kit.run("What a member tells the team waits for a reviewer.", "remember", "Boiler", "serviced by", "Hot Pipes")
    sam.run("", "approve", sam.run("", "review").split()[0])
    kit.run("", "ask", "Who is the boiler serviced by?")

    operator.run("Run the night's jobs now.", "server", "jobs", "nightly", "--tenant", "Household")
    operator.run(None, "server", "worker", "--until-idle")
    operator.run("The operator sees how each tenant fares, and none of its content.", "server", "health")
    if sys.stdin.isatty():
        operator.start(running, "worker")
        print(f"\nThe web app: {url}\nSign in as Sam with: {token}")
        print(f"The operator's dashboard: {operator.start(running, 'dashboard', '--port=0')}")
        input("Press Enter to stop the server and delete it all. ")


def main() -> None:
    with suppress(KeyboardInterrupt, EOFError), ExitStack() as running:
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="garner-demo-")))
        try:
            cluster = running.enter_context(Cluster())
        except GarnerError as error:
            sys.exit(str(error))
        tour(running, scratch, cluster.url())


if __name__ == "__main__":
    main()
