"""Intel's real DPC++ compiler, repacked from conda-forge as Intel's apt packages, in Intel's folders."""

from fnmatch import fnmatch
from pathlib import Path

from .. import cache, conda, debian
from . import deb, repository, signing
from .catalogue import COMPILER, EXTRA_COMPONENT, NEXT_COMPILER
from .deb import Link, Package

KEY_PATH = "intel-gpg-keys/GPG-PUB-KEY-INTEL-SW-PRODUCTS.PUB"
ROOT = "/opt/intel/oneapi"
VERSION = "2025.3.2-832"
_INTEL = ("dpcpp_impl_linux-64", "intel-cmplr-lib-rt", "intel-cmplr-lib-ur", "intel-opencl-rt", "intel-sycl-rt")
_SPECS = [*(f"{name}==2025.3.2" for name in _INTEL), "umf ==1.0.3 h720b5ae_17", "tbb ==2023.0.0 h51de99f_1"]
_UMF, _TCM, _TBB = "umf/1.0/lib", "tcm/1.4/lib", "tbb/2022.3/lib/intel64/gcc4.8"

_PROGRAMS = "icpx icx sycl-ls"
_TOOLS = (
    "append-file clang clang++ clang-offload-bundler clang-offload-deps clang-offload-extract clang-offload-packager "
    "clang-offload-wrapper file-table-tform llc llvm-foreach llvm-link llvm-objcopy llvm-spirv spirv-to-ir-wrapper "
    "sycl-post-link"
)
# Other vendors' GPUs, sanitisers, link-time optimisation and the run-time compiler: 60 % of the bytes.
_UNUSED = (
    "*amdgcn* *nvptx* lib/clc/* *.new.[oa] *san[-._]* *san.a* *fuzzer* *memprof* *xray* *-preview.* *-jit.* *-lto.so "
    "*onnx* *matmul* *decimal* *-gdb.py */libxml2* */libz.* lib/intel-ocl-cpu/libtbb*"
)
_OWN_PACKAGES = "lib/libumf* lib/libtbb* lib/cmake/umf/* include/umf*"

# Like Intel's, it dies under `set -u`, and names only the compiler's own folders.
_COMPILER_VARS = """\
export CMPLR_ROOT={home}
export PATH="{home}/bin:$PATH"
export LD_LIBRARY_PATH="{home}/opt/compiler/lib:{home}/lib${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"
export LIBRARY_PATH="{home}/lib${{LIBRARY_PATH:+:$LIBRARY_PATH}}"
export OCL_ICD_FILENAMES="{home}/lib/libintelocl.so${{OCL_ICD_FILENAMES:+:}}$OCL_ICD_FILENAMES"
"""
_SETVARS = f"""\
if [ "${{SETVARS_COMPLETED:-}}" = 1 ] && [ "${{1:-}}" != --force ]; then
    echo ":: WARNING: setvars.sh has already been run. Skipping re-execution."
    return 3
fi
for _component in {ROOT}/*/latest/env/vars.sh; do . "$_component"; done
export ONEAPI_ROOT={ROOT} SETVARS_COMPLETED=1
"""


def prefix():
    return conda.exactly("conda-compiler", _SPECS)


def cpu_device():
    """Return the files of the OpenCL CPU runtime, by name, with all that it loads."""
    patterns = "lib/intel-ocl-cpu/* lib/libtbb.so* lib/libtbbmalloc.so* lib/libimf.so lib/libsvml.so lib/libirng.so"
    return {Path(path).name: file for path, file in _select(f"{patterns} lib/libintlc.so*").items()}


def packages():
    """Return a folder of .deb files."""

    def build(out):
        for package in (*_compiler(), *_libraries(), *_next_compiler()):
            package.write(out)

    return cache.entry("oneapi-packages", [Path(__file__), Path(deb.__file__), COMPILER, NEXT_COMPILER], build)


def mirror():
    def build(out):
        debs = [repository.link_into(out / "pool/main", path) for path in packages().glob("*.deb")]
        repository.write_suite(out, "all", {"main": debs}, "Intel Corporation")

    return signing.signed_entry("oneapi", [packages()], build, KEY_PATH)


def _compiler():
    home = f"{ROOT}/compiler/{COMPILER}"
    programs = [f"bin/{name}" for name in _PROGRAMS.split()] + [f"bin/compiler/{name}" for name in _TOOLS.split()]
    chosen = _select(f"{' '.join(programs)} lib/* include/* opt/*", also_without=_OWN_PACKAGES)
    files = {f"{home}/{path.replace('intel-ocl-cpu/', '')}": file for path, file in chosen.items()}
    # Intel's own package has the OpenCL headers. conda-forge's leaves them to another.
    headers = deb.read_files(debian.package("opencl-c-headers"))
    files |= {f"{home}/include/CL/{Path(path).name}": data for path, data in headers.items() if path.endswith(".h")}
    files |= {
        f"{home}/lib/libOpenCL.so.1": _debian_library("ocl-icd-libopencl1", "libOpenCL.so.1"),
        f"{home}/lib/libOpenCL.so": Link("libOpenCL.so.1"),
        f"{home}/env/vars.sh": _COMPILER_VARS.format(home=home),
        f"{ROOT}/setvars.sh": _SETVARS,
        "/etc/OpenCL/vendors/intel64.icd": f"{home}/lib/libintelocl.so\n",
    }
    libraries = "intel-oneapi-umf-1.0, intel-oneapi-tcm-1.4, intel-oneapi-tbb-2022.3"
    yield Package(f"intel-oneapi-dpcpp-cpp-{COMPILER}", VERSION, files, {"Depends": libraries}, _latest("compiler"))
    yield _front(COMPILER, VERSION, {})


def _next_compiler():
    home = f"{ROOT}/compiler/{NEXT_COMPILER}"
    files = {f"{home}/{folder}": Link(f"../{COMPILER}/{folder}") for folder in ("bin", "include", "lib", "opt")}
    files[f"{home}/env/vars.sh"] = _COMPILER_VARS.format(home=home)
    yield _front(NEXT_COMPILER, f"{NEXT_COMPILER}.0-1", files)


def _front(release, version, files):
    depends = {"Depends": f"intel-oneapi-dpcpp-cpp-{COMPILER}"}
    return Package(f"intel-oneapi-compiler-dpcpp-cpp-{release}", version, files, depends, _latest("compiler"))


def _libraries():
    yield _library("intel-oneapi-umf-1.0", _UMF, _select("lib/libumf.so*"))
    yield _library("intel-oneapi-tbb-2022.3", _TBB, _select("lib/libtbb*"))
    yield _library("intel-oneapi-tcm-1.4", _TCM, {"libhwloc.so.15": _debian_library("libhwloc15", "libhwloc.so.15")})
    yield _library(EXTRA_COMPONENT, "ccl/2021.17/lib", {"README": "The lab has no oneCCL.\n"})


def _library(name, folder, contents):
    component, release, _ = folder.split("/", 2)
    files = {f"{ROOT}/{folder}/{Path(path).name}": content for path, content in contents.items()}
    exports = f'export LD_LIBRARY_PATH="{ROOT}/{folder}${{LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}}"\n'
    files[f"{ROOT}/{component}/{release}/env/vars.sh"] = exports
    return Package(name, f"{release}.0-1", files, scripts=_latest(component))


def _latest(component):
    script = f"""#!/bin/sh
        cd {ROOT}/{component} 2>/dev/null || exit 0
        rm -f latest
        newest=$(ls | sort --version-sort | tail -n 1)
        [ -z "$newest" ] || ln -s "$newest" latest
    """
    return {"postinst": script, "postrm": script}


def _debian_library(package, name):
    return next(data for path, data in deb.read_files(debian.package(package)).items() if f"/{name}" in path)


def _select(patterns, also_without=""):
    def matches(path, words):
        return any(fnmatch(path, pattern) for pattern in words.split())

    root = prefix()
    files = {str(file.relative_to(root)): file for file in root.rglob("*") if not file.is_dir()}
    return {
        path: Link(file.readlink()) if file.is_symlink() else file
        for path, file in files.items()
        if matches(path, patterns) and (path.endswith((".h", ".hpp")) or not matches(path, _UNUSED))
        if not matches(path, also_without)
    }
