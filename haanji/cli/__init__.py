"""The `haanji` command. Only the chosen subcommand's module is imported, so help is instant."""

import atexit
import gc
import os
import sys
from contextlib import nullcontext
from difflib import get_close_matches
from importlib import import_module

from haanji.garbage import seldom_collecting

COMMANDS = {
    "demo": ("haanji.cli.demo", "Run a whole call on loopback, with no keys and no config"),
    "init": ("haanji.cli.init", "Write a first haanji.toml"),
    "doctor": ("haanji.cli.doctor", "Check the set-up, keys and trunks"),
    "settings": ("haanji.cli.settings", "Print every setting, with its default and meaning"),
    "serve": ("haanji.cli.serve", "Run the API, console, scheduler and call workers"),
    "call": ("haanji.cli.call", "Dispatch a call and follow it live"),
    "campaign": ("haanji.cli.campaign", "Call the people in a CSV or xlsx file; pause, resume, get results"),
    "apply": ("haanji.cli.apply", "Act on a finished call, such as by applying a corrected address"),
    "keys": ("haanji.cli.keys", "Add, list and revoke access keys for people and clients"),
    "deliveries": ("haanji.cli.deliveries", "List and retry failed tags, webhooks and uploads"),
    "do-not-call": ("haanji.cli.do_not_call", "List, add and remove numbers that are never rung"),
    "export": ("haanji.cli.export", "Write recordings with their timed turns and outcomes as JSON Lines"),
    "forget": ("haanji.cli.forget", "Erase a phone number's calls, transcripts and recordings"),
    "chat": ("haanji.cli.chat", "Talk to a profile as text in the terminal"),
    "profile": ("haanji.cli.profile", "Make, list and check profiles"),
    "speakable": ("haanji.cli.speakable", "Print each line of standard input as it would be spoken"),
    "eval": ("haanji.cli.eval", "Run scenarios, and say whether the profiles are ready"),
    "misses": ("haanji.cli.misses", "List what callers said that a profile did not understand"),
    "verify": ("haanji.cli.verify", "Check that stored calls have complete audit trails"),
    "approvals": ("haanji.cli.approvals", "List, approve and reject requests that wait for a person"),
    "actions": ("haanji.cli.actions", "Show action contracts and audit trails; create a profile's tables"),
    "retell": ("haanji.cli.retell", "Generate, capture and test Retell's agents from profiles"),
    "commands": (
        "haanji.cli.profile_commands",
        "List the commands that profiles add, such as for connecting a shop",
    ),
    "db": ("haanji.cli.db", "Back up, restore and move the database"),
    "models": ("haanji.cli.models", "Download the local models, for a machine with no internet"),
}
_CARRY_AUDIO = ("demo", "serve", "eval")


def usage() -> str:
    rows = "\n".join(f"  {name:<11} {summary}" for name, (_, summary) in COMMANDS.items())
    return (
        "Usage: haanji COMMAND [OPTIONS]\n\nA self-hosted engine for phone voice agents.\n\n"
        f"Commands:\n{rows}\n\n`haanji COMMAND --help` shows a command's options; "
        "`haanji --version` the version."
    )


def main() -> None:
    name, *arguments = sys.argv[1:] or ["--help"]
    atexit.register(gc.freeze)  # Python would search every library's objects for cycles on its way out.
    # OpenBLAS's threads would spin on every core after a product.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Under PYTHONUNBUFFERED, Python drops the rest of a write that a pipe takes only part of.
    if sys.stdout is sys.__stdout__:
        sys.stdout = open(1, "w", buffering=1, encoding="utf-8", closefd=False)  # noqa: SIM115
    if name in ("--help", "-h"):
        print(usage())
    elif name == "--version":
        from importlib.metadata import version

        print(f"haanji {version('haanji')}")
    elif name in COMMANDS:
        with nullcontext() if name in _CARRY_AUDIO else seldom_collecting():
            from haanji.cli.common import invoke

            invoke(import_module(COMMANDS[name][0]).app, f"haanji {name}", arguments)
    elif app := import_module("haanji.cli.profile_commands").find(name, arguments):
        import_module("haanji.cli.common").invoke(app, f"haanji {name}", arguments)
    elif name.startswith("-"):
        print(f"Error: options go after the command, as in `haanji doctor {name} ...`", file=sys.stderr)
        sys.exit(2)
    else:
        guess = "".join(f" Did you mean `{match}`?" for match in get_close_matches(name, COMMANDS, n=1))
        print(f"Error: there is no command `{name}`.{guess}\n\n{usage()}", file=sys.stderr)
        sys.exit(2)
