#!/usr/bin/env bash
# Makes all the shipped networks: training/run.sh DATA WORK [OPTIONS of python -m training]. Run it again to resume.
# It needs git, a C++ compiler, Python 3.14, Python 3.11 for MediaPipe, and Debian's fonts-dejavu-core,
# fonts-liberation, fonts-open-sans, fonts-comic-neue, fonts-league-spartan, fonts-wqy-microhei and wamerican.
set -euo pipefail
data=$(realpath "$1") work=$(realpath -m "$2")
shift 2
cd "$(dirname "$0")/.."
export ORT_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_TELEMETRY=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
# Freed tensors are kept for the next step, since fresh pages from the system cost as much as the arithmetic.
export MALLOC_MMAP_THRESHOLD_=4000000000 MALLOC_TRIM_THRESHOLD_=4000000000
export TORCHINDUCTOR_CACHE_DIR=$work/compiled

declare -A pythons=([torch]=python3.14 [mediapipe]=python3.11)
for environment in "${!pythons[@]}"; do
    if ! cmp -s "training/requirements-$environment.txt" "$work/$environment/requirements.txt"; then
        "${pythons[$environment]}" -m venv "$work/$environment"
        "$work/$environment/bin/pip" install -q -r "training/requirements-$environment.txt"
        cp "training/requirements-$environment.txt" "$work/$environment/requirements.txt"
    fi
done
exec "$work/torch/bin/python" -m training "$data" "$work" "$@"
