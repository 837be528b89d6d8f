"""The --mem option of flux run, submit, bulksubmit, batch and alloc."""

import math
import re
from argparse import Namespace
from fractions import Fraction
from typing import Any, Dict

from flux.cli.plugin import CLIPlugin  # type: ignore

Resource = Dict[str, Any]

BYTES = {"B": 1}
for power, prefix in enumerate("KMGT", start=1):
    BYTES[prefix] = BYTES[f"{prefix}I"] = BYTES[f"{prefix}IB"] = 1024**power
    BYTES[f"{prefix}B"] = 1000**power

# Parts of Flux read a count into a C int, and Mortise a size into 64 bits.
MAX_COUNT = 2**31 - 1
MAX_BYTES = 2**63 - 1


def memory_request(size: str) -> Resource:
    """The jobspec resource for a size such as "4G" or "1.5GiB"."""
    found = re.fullmatch(r"([0-9]*\.?[0-9]+) *([A-Za-z]*)", size)
    if not found:
        raise ValueError(f"--mem: '{size}' is not a size, such as 8GiB")
    number, unit = Fraction(found.group(1)), found.group(2)
    if not unit:
        raise ValueError(f"--mem: '{size}' needs a unit, such as MiB or GiB")
    if unit.upper() not in BYTES:
        raise ValueError(f"--mem: unknown unit '{unit}' in '{size}'")
    if number == 0:
        raise ValueError(f"--mem: '{size}' must be more than zero")

    total = number * BYTES[unit.upper()]
    if number.denominator != 1 or number > MAX_COUNT:
        number, unit = total / BYTES["MIB"], "MiB"
    if number > MAX_COUNT or total > MAX_BYTES:
        raise ValueError(f"--mem: '{size}' is too large")
    return {"type": "memory", "count": math.ceil(number), "unit": unit}


class MemoryPlugin(CLIPlugin):  # type: ignore
    """--mem=SIZE asks the Mortise scheduler for SIZE of memory in each slot.

    A slot is what -n counts: a task of flux run or submit, with its -c cores.
    Given -N alone, there is one slot on each node.

    SIZE needs a unit. K, M, G and T, and KiB, MiB, GiB and TiB, are powers of
    1024; kB, MB, GB and TB are powers of 1000. A fraction is rounded up to MiB.

    The job waits until that much is free, and its tasks are bound to the NUMA
    nodes that it is granted. The size is not enforced as a limit.
    """

    def __init__(self, prog: str) -> None:
        super().__init__(prog, prefix=None)
        self.add_option("--mem", metavar="SIZE", help="Memory for each slot, such as 4GiB")

    def preinit(self, args: Namespace) -> None:
        # For bulksubmit and --cc, 'args' is a wrapper, and modify_jobspec()
        # is given only what has been set on the wrapper itself.
        args.mem = getattr(args, "mem", None)

    def modify_jobspec(self, args: Namespace, jobspec: Any) -> None:
        size = getattr(args, "mem", None)
        if size is None:
            return
        # These replace the resources after this plugin has had its turn.
        for option in ("shape", "json"):
            if getattr(args, f"resources_{option}", None):
                raise ValueError(f"--mem cannot be used with --resources-{option}: ask for memory there")
        memory = memory_request(size)
        for _, resource, _ in list(jobspec.resource_walk()):
            if resource["type"] == "slot":
                resource["with"].append(memory)
