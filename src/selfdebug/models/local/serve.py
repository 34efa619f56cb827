"""The process that holds llama.cpp. It reads its options, prints its address, and lives until its input ends.

It is run by path, and imports nothing of selfdebug.
"""

import json
import math
import os
import sys
import threading
from pathlib import Path
from typing import Any


def _main() -> None:
    options = json.loads(sys.stdin.readline())
    # The pipe closes however the parent ends, a kill included.
    threading.Thread(target=lambda: (sys.stdin.read(), os._exit(0)), daemon=True).start()
    address = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    import xllamacpp

    server = xllamacpp.Server(_parameters(xllamacpp, options))
    print(server.listening_address, file=address, flush=True)
    threading.Event().wait()


def _parameters(xllamacpp: Any, options: dict[str, Any]) -> Any:
    parameters = xllamacpp.CommonParams()
    parameters.model.path = options["file"]
    parameters.api_keys = [options["key"]]  # the port answers any user of the machine, and any web page
    parameters.ui = parameters.endpoint_slots = parameters.warmup = parameters.fit_params = False
    parameters.verbosity = 1  # errors only
    parameters.n_ctx = options["context"]
    parameters.n_parallel = options["slots"]
    parameters.kv_unified = True  # samples share one copy of their prompt
    parameters.cache_ram_mib = 1024  # earlier prompts, kept so that a shared beginning is read once
    parameters.cpuparams.n_threads = parameters.cpuparams_batch.n_threads = _threads()
    # On a CPU, flash attention reads a prompt no faster, and writes a quarter slower.
    parameters.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    # A fix is nearly a copy of its prompt. When the last 6 tokens occurred before, the 7 that followed them
    # are checked in one step. Longer guesses are wasted on samples, which stray.
    guesses = parameters.speculative
    guesses.types = [xllamacpp.common_speculative_type.COMMON_SPECULATIVE_TYPE_NGRAM_SIMPLE]
    guesses.ngram_simple.size_n, guesses.ngram_simple.size_m = 6, 7
    return parameters


def _threads() -> int:
    """llama.cpp counts the host's cores (-1), and crawls in a container that may use only a few of them."""
    cores = os.cpu_count() or 1
    allowed = len(os.sched_getaffinity(0)) if sys.platform == "linux" else cores
    limit = Path("/sys/fs/cgroup/cpu.max")
    if limit.exists() and (quota := limit.read_text().split())[0] != "max":
        allowed = min(allowed, math.ceil(int(quota[0]) / int(quota[1])))
    return allowed if allowed < cores else -1


if __name__ == "__main__":
    _main()
