#!/usr/bin/env bash
# Retrains both networks: training/run.sh DATA WORK [OPTIONS of python -m training]. Run it again to resume.
set -euo pipefail
data=$(realpath "$1") work=$(realpath -m "$2")
shift 2
cd "$(dirname "$0")/.."
read -ra presenters <<<"${PRESENTERS:-$(ls "$data/people/presenters" | xargs)}"

python3 -m venv "$work/torch" && "$work/torch/bin/pip" install -q -e . -r training/requirements.txt
python3 -m venv "$work/mediapipe" && "$work/mediapipe/bin/pip" install -q mediapipe==0.10.21 av

if [ ! -e "$work/labelled" ]; then
    "$work/torch/bin/python" -m training.teachers.people "$data/people" "$work/people.zip"
    "$work/mediapipe/bin/python" training/teachers/faces.py "$data" "$work/faces.npz" --presenters "${presenters[@]}"
    touch "$work/labelled"
fi
"$work/torch/bin/python" -m training "$data" "$work" --presenters "${presenters[@]}" "$@"
