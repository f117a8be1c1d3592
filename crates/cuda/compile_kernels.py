"""Compiles the CUDA sources in kernels/ to the PTX in ptx/, which the crate embeds.

It needs no GPU and no CUDA toolkit, only `pip install nvidia-cuda-nvrtc-cu11==11.8.89`. That version
writes PTX ISA 7.8, which drivers load from release 520 on. With --check it writes nothing, and fails
if a PTX file is not what its source compiles to.
"""

import argparse
import ctypes
import sys
from importlib import metadata
from pathlib import Path

NVRTC_PACKAGE = "nvidia-cuda-nvrtc-cu11"
NVRTC_VERSION = "11.8.89"
CRATE_DIRECTORY = Path(__file__).resolve().parent

# The oldest architecture of each module. Only the tensor-core product needs a recent one.
DEFAULT_ARCHITECTURE = "compute_52"
ARCHITECTURES = {"product_mma": "compute_80"}

# Bounds have a tolerance for approximate division. Exact scores use explicitly rounded intrinsics.
OPTIONS = ["--std=c++17", "--prec-div=false", "--prec-sqrt=false"]


def load_nvrtc() -> ctypes.CDLL:
    """Loads the pinned version of NVRTC from its Python package."""
    try:
        package = metadata.distribution(NVRTC_PACKAGE)
    except metadata.PackageNotFoundError:
        package = None
    if package is None or package.version != NVRTC_VERSION:
        sys.exit(f"the kernel compiler is missing: pip install {NVRTC_PACKAGE}=={NVRTC_VERSION}")
    directory = Path(str(package.locate_file("nvidia/cuda_nvrtc/lib")))
    ctypes.CDLL(str(directory / "libnvrtc-builtins.so.11.8"))
    return ctypes.CDLL(str(directory / "libnvrtc.so.11.2"))


def to_c_array(strings: list[bytes]) -> "ctypes.Array[ctypes.c_char_p]":
    """Converts `strings` to a C array of string pointers."""
    return (ctypes.c_char_p * len(strings))(*strings)


def read_output(nvrtc: ctypes.CDLL, program: ctypes.c_void_p, name: str) -> str:
    """Reads the output `name` of `program`: `PTX` or `ProgramLog`."""
    size = ctypes.c_size_t()
    nvrtc[f"nvrtcGet{name}Size"](program, ctypes.byref(size))
    buffer = ctypes.create_string_buffer(size.value)
    nvrtc[f"nvrtcGet{name}"](program, buffer)
    return buffer.value.decode()


def compile_source(nvrtc: ctypes.CDLL, source: Path) -> str:
    """Returns the PTX of `source`. Exits with the compiler's log on an error or a warning."""
    headers = sorted(source.parent.glob("*.cuh"))
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(
        ctypes.byref(program),
        source.read_bytes(),
        source.name.encode(),
        len(headers),
        to_c_array([header.read_bytes() for header in headers]),
        to_c_array([header.name.encode() for header in headers]),
    )
    architecture = ARCHITECTURES.get(source.stem, DEFAULT_ARCHITECTURE)
    options = [option.encode() for option in [f"--gpu-architecture={architecture}", *OPTIONS]]
    status = nvrtc.nvrtcCompileProgram(program, len(options), to_c_array(options))
    log = read_output(nvrtc, program, "ProgramLog")
    if status != 0 or log.strip():
        sys.exit(f"cannot compile {source.name} (NVRTC status {status}):\n{log}")
    return read_output(nvrtc, program, "PTX")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="compare the PTX files instead of writing them")
    is_check = parser.parse_args().check
    nvrtc = load_nvrtc()
    for source in sorted((CRATE_DIRECTORY / "kernels").glob("*.cu")):
        ptx, target = compile_source(nvrtc, source), CRATE_DIRECTORY / "ptx" / f"{source.stem}.ptx"
        if not is_check:
            target.write_text(ptx)
        elif not target.exists() or target.read_text() != ptx:
            sys.exit(f"{target} is out of date: run {Path(__file__).name}")


if __name__ == "__main__":
    main()
