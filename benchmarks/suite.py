"""Train, score and time a suite of suites.yaml, leaving a record per run. Run it again to go on."""

import argparse
import json
import os
import queue
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from pathlib import Path

import torch
from mmengine import DictAction
from runs import HERE, RESULTS, STAGES, SUITES, read_suites

from mmrotate_pairseg.cores import cores

_GIGABYTES_PER_JOB = 6


def parse():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("suite")
    add("--only", nargs="+", metavar="RUN")
    add("--jobs", type=int, help="runs at once (default: one per GPU, or else per core)")
    add("--deadline", type=float, metavar="MINUTES", help="stop then; checkpoints are kept")
    add("--until", choices=STAGES, default="time", help="the last stage to do")
    add("--cfg-options", nargs="+", action=DictAction, default={}, metavar="KEY=VALUE")
    add("--work-dir", type=Path, default=Path("work_dirs/suites"))
    add("--results", type=Path, default=RESULTS)
    add("--suites", type=Path, default=SUITES)
    args = parser.parse_args()
    suites = read_suites(args.suites)
    if args.suite not in suites:
        parser.error(f"the suites are {', '.join(suites)}")
    runs = {run.name: run for run in suites[args.suite]}
    if set(args.only or ()) - set(runs):
        parser.error(f"the runs of {args.suite} are {', '.join(runs)}")
    chosen = [runs[name] for name in args.only or runs]
    return args, [replace(run, options=run.options | args.cfg_options) for run in chosen]


def slots(jobs):
    """The environment of each job that may run at once: its share of the cores, and its GPU."""
    count = torch.cuda.device_count()
    gpus = os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(map(str, range(count)))).split(",")
    gigabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    jobs = jobs or count or max(min(cores(), int(gigabytes / _GIGABYTES_PER_JOB)), 1)
    threads = os.environ.get("OMP_NUM_THREADS", str(max(cores() // jobs, 1)))
    return [
        dict(OMP_NUM_THREADS=threads, CUDA_VISIBLE_DEVICES=gpus[job % len(gpus)])
        for job in range(jobs)
    ]


def do_stage(stage, runs, environments, args, deadline):
    """Returns the runs that have completed the stage, now or earlier."""
    free = queue.SimpleQueue()
    for environment in environments:
        free.put(environment)

    def outcome(run):
        return run.outcome(stage, args.work_dir, args.results)

    def work(run):
        log, environment = args.work_dir / run.key / f"{stage}.log", free.get()
        log.parent.mkdir(parents=True, exist_ok=True)
        words = [stage, json.dumps(asdict(run)), args.work_dir, args.results]
        try:
            with log.open("a") as file:
                subprocess.run(
                    [sys.executable, HERE / "stage.py", *words],
                    stdout=file,
                    stderr=file,
                    env=os.environ | environment,
                    timeout=deadline and max(deadline - time.monotonic(), 0),
                    check=True,
                )
            print(f"{run.key}: {stage} done", flush=True)
        except subprocess.TimeoutExpired:
            print(f"{run.key}: {stage} stopped at the deadline", flush=True)
        except subprocess.CalledProcessError:
            print(f"{run.key}: {stage} failed; see {log}", flush=True)
        finally:
            free.put(environment)

    due = {outcome(run): run for run in runs if not outcome(run).exists()}
    with ThreadPoolExecutor(len(environments)) as pool:
        list(pool.map(work, due.values()))
    return [run for run in runs if outcome(run).exists()]


def main():
    args, runs = parse()
    deadline = args.deadline and time.monotonic() + 60 * args.deadline
    going = due = [run for run in runs if not run.record(args.results)]
    for stage in STAGES[: STAGES.index(args.until) + 1]:
        # A run is timed with the machine to itself.
        going = do_stage(stage, going, slots(1 if stage == "time" else args.jobs), args, deadline)
    print(f"{len(runs) - len(due) + len(going)} of {len(runs)} runs are through {args.until}.")
    return len(going) < len(due)


if __name__ == "__main__":
    sys.exit(main())
