"""Every command and family, and how each interface is asked to do it."""

import json
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from inputs import NON_PREDICTORS

SCRIPT_DIRECTORY = Path(__file__).parent


@dataclass
class Job:
    """A command, with the library's options. `task_options` are those of a scan or a network."""

    task: str
    options: dict[str, Any] = field(default_factory=dict)
    task_options: dict[str, Any] = field(default_factory=dict)
    #: The job whose model it reads.
    model: str | None = None
    #: False if it rejects the wide inputs, or would take days on them.
    supports_wide: bool = True

    def get_all_options(self) -> dict[str, Any]:
        """The options, with every column excluded that is not a predictor and has no other role."""
        used = [*self.options.values(), *self.options.get("adjust", [])]
        return self.options | (
            {"exclude": [name for name in NON_PREDICTORS if name not in used]} if used else {}
        )


CASE, AMOUNT = {"target": "case"}, {"target": "amount"}
SURVIVAL = {"target": "event", "time": "followed"}
JOBS = {
    "inspect": Job("inspect"),
    "simulate": Job("simulate"),
    "fit binary": Job("fit", CASE),
    "fit adjusted": Job("fit", CASE | {"adjust": ["age", "sex"]}),
    "fit weighted": Job("fit", CASE | {"weights": "weight"}),
    "fit matched": Job("fit", {"target": "picked", "strata": "set"}),
    "fit linear": Job("fit", AMOUNT),
    "fit smooth": Job("fit", {"target": "smooth"}),
    "fit multiclass": Job("fit", {"target": "group"}),
    "fit poisson": Job("fit", {"target": "count", "family": "poisson"}),
    "fit cox": Job("fit", SURVIVAL),
    "fit exponential": Job("fit", SURVIVAL | {"family": "exponential"}),
    "fit farlow": Job("fit", CASE | {"method": "farlow", "keep": 100}, supports_wide=False),
    "fit holdout": Job("fit", CASE | {"holdout": 0.5}),
    "fit select": Job("fit", CASE | {"select": "cv"}),
    "fit bags": Job("fit", CASE | {"bags": 10}),
    "cv": Job("cv", CASE),
    "test": Job("test", CASE | {"permutations": 9}),
    "scan binary": Job("scan", CASE),
    "scan adjusted": Job("scan", CASE | {"adjust": ["age", "sex"]}),
    "scan linear": Job("scan", AMOUNT),
    "scan triples": Job("scan", CASE, {"order": 3}, supports_wide=False),
    "merge": Job("merge", supports_wide=False),
    "poly grow": Job("poly", {"target": "smooth"}),
    "poly ivakhnenko": Job(
        "poly", {"target": "smooth", "keep": 40}, {"method": "ivakhnenko"}, supports_wide=False
    ),
    "poly combi": Job("poly", {"target": "smooth"}, {"method": "combi", "degree": 1}, supports_wide=False),
    "predict logic": Job("predict", model="fit binary"),
    "predict poly": Job("predict", model="poly grow"),
    "show": Job("show", model="fit binary"),
    "report": Job("report", model="fit binary"),
}

#: The commands that an interface has no call for. Python merges its shards itself.
UNSUPPORTED_TASKS = {"rust": ["merge"], "python": ["merge"], "r": ["inspect", "simulate", "merge"]}


def format_flags(options: dict[str, Any]) -> list[str]:
    values = {name: ",".join(value) if isinstance(value, list) else value for name, value in options.items()}
    return [f"--{name}={value}" for name, value in values.items()]


def build_command_line(build: Path, job: Job, data: Path, shape: tuple[int, int]) -> list[str]:
    """The command, with any file that it reads made first by `prepare_inputs`."""
    model, out = str(get_model_path(job, data)), f"--out={data.with_name('out')}"
    arguments = {
        "simulate": ["--rule=x1&x2", f"--rows={shape[0]}", f"--columns={shape[1]}"],
        "merge": [str(path) for path in get_shard_paths(data)],
        "predict": [model, str(data)],
        "show": [model],
        "report": [model, f"--data={data}", out],
    }
    default_arguments = [str(data), *format_flags(job.get_all_options() | job.task_options)]
    return [str(build / "boolgrow"), job.task, "--quiet", *arguments.get(job.task, default_arguments)]


def build_call_line(interface: str, build: Path, job: Job, data: Path, shape: tuple[int, int]) -> list[str]:
    """A program that loads the data, makes the call, and prints the seconds that the call took."""
    model = str(get_model_path(job, data))
    if interface == "r":
        return ["Rscript", str(SCRIPT_DIRECTORY / "call.R"), str(data), model, build_r_call(job)]
    program = (
        [sys.executable, str(SCRIPT_DIRECTORY / "call.py")]
        if interface == "python"
        else [f"{build}/examples/call"]
    )
    task_options = (
        {"rules": ["x1&x2"], "rows": shape[0], "columns": shape[1]}
        if job.task == "simulate"
        else job.task_options
    )
    return [*program, str(data), model, job.task, json.dumps(job.get_all_options()), json.dumps(task_options)]


def build_r_call(job: Job) -> str:
    if job.model:
        calls = {
            "predict": "predict(model, data)",
            "show": "capture.output(print(model))",
            "report": "boolgrow_report(model, tempfile(), data)",
        }
        return calls[job.task]
    options = job.get_all_options() | job.task_options
    response = options.pop("target")
    if "time" in options:
        response = f"survival::Surv({options.pop('time')}, {response})"
    terms = " - ".join([".", *options.pop("exclude")])
    terms += f" + strata({options.pop('strata')})" if "strata" in options else ""
    arguments = [f"{response} ~ {terms}", "data", *([] if job.task == "scan" else ["seed = 0"])]
    arguments += [f"adjust = ~ {' + '.join(options.pop('adjust'))}"] if "adjust" in options else []
    arguments += [f"weights = {options.pop('weights')}"] if "weights" in options else []
    arguments += [f"{name} = {json.dumps(value)}" for name, value in options.items()]
    return f"boolgrow{'' if job.task == 'fit' else '_' + job.task}({', '.join(arguments)})"


def get_model_path(job: Job, data: Path) -> Path:
    return data.with_name(f"{data.stem}-{job.model}.json") if job.model else Path("-")


def get_shard_paths(data: Path) -> list[Path]:
    return [data.with_name(f"{data.stem}-part{part}.json") for part in (1, 2)]


def prepare_inputs(build: Path, job: Job, data: Path, shape: tuple[int, int]) -> None:
    """Makes those of the job's files that are not there yet."""
    required_files: dict[Path, tuple[str, list[str]]] = (
        {get_model_path(job, data): (job.model, [])} if job.model else {}
    )
    if job.task == "merge":
        required_files = {
            path: ("scan binary", [f"--shard={index}/2"])
            for index, path in enumerate(get_shard_paths(data), 1)
        }
    for path, (job_name, extra_flags) in required_files.items():
        if not path.exists():
            line = [*build_command_line(build, JOBS[job_name], data, shape), *extra_flags, f"--out={path}"]
            subprocess.run(line, check=True, stdout=subprocess.DEVNULL)
